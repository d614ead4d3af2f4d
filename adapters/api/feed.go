package api

import "time"

// HeartbeatEvery is the longest that a healthy event stream stays silent.
const HeartbeatEvery = 10 * time.Second
