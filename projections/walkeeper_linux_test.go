package projections

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAGentlePassWritesBackAndLetsGo(t *testing.T) {
	db := project(t, rush(t, 5).Entries)
	keeper, err := openWALKeeper(t.Context(), db.path, &db.writer.writing)
	require.NoError(t, err)
	defer func() { require.NoError(t, keeper.close()) }()
	for path, b := range map[string]backlog{db.path: keeper.file, db.path + "-wal": keeper.wal} {
		var named, borrowed syscall.Stat_t
		require.NoError(t, syscall.Stat(path, &named))
		require.NoError(t, syscall.Fstat(b.fd, &borrowed))
		require.Equal(t, named.Ino, borrowed.Ino, path)
	}

	require.Positive(t, keeper.gentlePass())
	file, err := os.Stat(db.path)
	require.NoError(t, err)
	require.Equal(t, file.Size(), keeper.file.size, "all of the file was written back")
	require.Equal(t, []string{"0 0 0"}, rowsOf(t, db.writer, `PRAGMA wal_checkpoint(TRUNCATE)`), "the read has ended")
}
