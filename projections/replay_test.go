package projections

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"orderd/domain"
	"orderd/domain/domaintest"
)

func TestReplayStopsAtAWholeCommand(t *testing.T) {
	shop := rush(t, 3)
	later := domaintest.Start + 5
	do(t, shop, later, &domain.Cancel{OrderID: "1"})
	for _, c := range []struct {
		until  Until
		seq    int
		inside bool
	}{
		{Until{}, 9, false},
		{Until{Seq: new(uint64(0))}, 0, false},
		{Until{Seq: new(uint64(3))}, 3, false},
		{Until{Seq: new(uint64(4))}, 3, true},
		{Until{Seq: new(uint64(99))}, 9, false},
		{Until{Time: new(domaintest.Start - 1)}, 0, false},
		{Until{Time: new(later - 1)}, 7, false},
		{Until{Time: new(later)}, 9, false},
	} {
		path := newPath(t)
		result, err := Replay(t.Context(), path, feedOf(shop.Entries), c.until, nil)
		require.NoError(t, err)
		require.EqualValues(t, c.seq, result.Seq)
		require.Equal(t, c.inside, result.InsideCommand)
		require.Equal(t, []string{"orders.db"}, filesBeside(t, path))
		require.Equal(t, dump(t, project(t, shop.Entries[:c.seq]).path), dump(t, path))
	}
}

func TestAFailedReplayLeavesNoFile(t *testing.T) {
	entries, path := slices.Delete(rush(t, 5).Entries, 5, 6), newPath(t)
	_, err := Replay(t.Context(), path, feedOf(entries), Until{}, nil)
	require.ErrorContains(t, err, "event 6 is missing")
	require.Empty(t, filesBeside(t, path))

	ctx, interrupt := context.WithCancel(t.Context())
	_, err = Replay(ctx, path, feedOf(entries[:5]), Until{}, func(uint64) { interrupt() })
	require.ErrorIs(t, err, context.Canceled)
	require.Empty(t, filesBeside(t, path))

	_, err = Replay(t.Context(), path, feedOf(entries), Until{Seq: new(uint64(5))}, nil)
	require.NoError(t, err, "damage past the limit does not matter")
}

func TestReplayReplacesNoFile(t *testing.T) {
	path := newPath(t)
	create := func(uint64) { _ = os.WriteFile(path, []byte("mine"), 0o600) }
	for _, when := range []string{"made meanwhile", "there before"} {
		_, err := Replay(t.Context(), path, feedOf(rush(t, 1).Entries), Until{}, create)
		require.ErrorIs(t, err, fs.ErrExist, when)
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, "mine", string(content))
	}
}
