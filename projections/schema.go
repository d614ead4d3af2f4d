package projections

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"

	"orderd/domain"
)

const (
	// schemaVersion is stored as the file's user_version. A file with a lower one
	// is rebuilt, and a file with a higher one refused.
	schemaVersion = 1
	// applicationID is "ordd" in ASCII. It tells orderd's files from other databases.
	applicationID = 0x6f726464
)

var (
	//go:embed tables.sql
	tablesSQL string
	//go:embed indexes.sql
	indexesSQL string
	//go:embed views.sql
	viewsSQL string
)

// baseSchema is everything but the indexes.
func baseSchema() string {
	views := regexp.MustCompile(`TIME\(([\w.]+)\)`).
		ReplaceAllString(viewsSQL, `strftime('%Y-%m-%dT%H:%M:%fZ', $1 / 1000.0, 'unixepoch')`)
	return fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;\n%s%s", applicationID, schemaVersion, tablesSQL, views)
}

// noSchema is the version of an empty file.
const noSchema = -1

// readVersion returns the version of a file that this release can open.
func readVersion(ctx context.Context, db querier) (int, error) {
	var version, application, objects int
	err := db.QueryRowContext(ctx, `SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_user_version, pragma_application_id`).Scan(&version, &application, &objects)
	switch {
	case err != nil || objects == 0:
		return noSchema, err
	case application != applicationID:
		return 0, errors.New("this database was not made by orderd")
	case version > schemaVersion:
		return 0, fmt.Errorf("the views have schema version %d: %w", version, domain.ErrNewerFormat)
	}
	return version, nil
}

func readCheckpoint(ctx context.Context, db querier) (domain.Position, error) {
	var at domain.Position
	var hash []byte
	if err := db.QueryRowContext(ctx, `SELECT seq, hash FROM checkpoint`).Scan(&at.Seq, &hash); err != nil {
		return at, fmt.Errorf("read the checkpoint: %w", err)
	}
	copy(at.Hash[:], hash)
	return at, nil
}
