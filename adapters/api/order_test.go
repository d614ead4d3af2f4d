package api

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
)

var usualOrders = []string{
	`"id":"a"`,
	`"lines":[{"sku":"a","qty":1}]`,
	`"id":17,"customer":0,"lines":[],"metadata":null`,
	`"id":"\u8336\/茶","customer":"c","currency":"eur","coupon":"","ttl":"1h30m","wait":"1s","grace":"\u0031s",` +
		`"lines":[{"sku":"a","qty":1,"unit_price":5},{"unit_price":0,"qty":9223372036854775807,"sku":7},{}]`,
	" \"id\" : \"a\" ,\n\t\"expires_at\" : \"2027-01-02t03:04:05+01:00\" , \"metadata\" : { \"sku\" : [ 1e999, \"\\u2028\" ] }\r\n",
}

func TestUsualOrdersAreReadQuickly(t *testing.T) {
	for _, fields := range usualOrders {
		require.NotNil(t, quickOrder([]byte("{"+fields+"}\n"), false), fields)
		require.NotNil(t, quickOrder([]byte("{"+fields+`, "type": "place"}`), true), fields)
	}
}

// FuzzQuickOrder holds that the quick reader takes only what the strict one takes, and
// to the same effect, and that it keeps none of the request's memory.
func FuzzQuickOrder(f *testing.F) {
	for _, fields := range append([]string{
		`"id":"a","id":"b"`, `"id":"a","\u0069d":"b"`, `"id":""`, `"id":null`, `"id":1.0`, `"id":1e1`, `"id":01`, `"id":-0`, "\"id\":\"\n\"", "\"id\":\"a\"}\x00", `"id":"\ud800"`, "\"id\":\"\xff\"",
		`"ID":"a"`, `"id":"a",`, `"id" "a"`, `"id":"a"} {`, `"type":"place"`, `"type":"pay"`, `"ttl":5`, `"ttl":"5"`, `"ttl":null`, `"metadata":{"a":1,"a":2}`,
		`"lines":null`, `"lines":[null]`, `"lines":[{},]`, `"lines":[{"qty":1,"qty":1}]`, `"lines":[{"qty":"1"}]`, `"lines":[{"qty":1.0}]`,
		`"lines":[{"qty":+1}]`, `"lines":[{"qty":9223372036854775808}]`, `"lines":[{"unit_price":null}]`, `"lines":[{"unit_price":1},{"unit_price":2}]`,
	}, usualOrders...) {
		f.Add([]byte("{"+fields+"}"), false)
		f.Add([]byte(`{"type":"place",`+fields+"}"), true)
	}
	f.Fuzz(func(t *testing.T, object []byte, typed bool) {
		reused := bytes.Clone(object)
		quick := quickOrder(reused, typed)
		if quick == nil {
			return
		}
		strict, refusal := placeSpec.decodeBody("", reused)
		if typed {
			strict, refusal = placeSpec.decodeTyped(reused)
		}
		require.Nil(t, refusal)
		clear(reused)
		if !bytes.Contains(object, []byte(quick.ID)) && len(quick.ID) == len(newID()) {
			require.Len(t, strict.(*domain.Place).ID, len(quick.ID))
			quick.ID = strict.(*domain.Place).ID
		}
		require.Equal(t, strict, quick)
	})
}
