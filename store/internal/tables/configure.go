package tables

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// ConfigVersion changes with each call of Configure. It also follows a rotation of the secret.
func (db *DB) ConfigVersion(ctx context.Context) (version int64, err error) {
	var keyring []byte
	if err := db.Quick.One(ctx, `SELECT coalesce(config_version, fenced_version), keyring FROM deployment`, nil, &version, &keyring); err != nil {
		return version, err
	}
	_, err = db.FollowKeyring(keyring)
	return version, err
}

// A ConfigTx is a transaction that may add to the chain of changes.
type ConfigTx struct {
	pgx.Tx
	keys *audit.Keys
	// head is the link that it added, if any.
	head audit.Link
}

// Configure runs a change to the deployment. Such changes take turns. If change returns a
// refusal, nothing is changed and Configure returns it.
func (db *DB) Configure(ctx context.Context, change func(context.Context, *ConfigTx) (refusal, err error)) error {
	ctx, cancel := context.WithTimeout(ctx, postgres.SlowLimit)
	defer cancel()
	var refusal error
	tx := &ConfigTx{keys: db.Keys}
	err := pgx.BeginTxFunc(ctx, db.Quick, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(begun pgx.Tx) error {
		tx.Tx = begun
		keyring, err := tx.takeTurn(ctx)
		if err != nil {
			return err
		}
		_, refusal = db.FollowKeyring(keyring)
		if refusal != nil {
			return refusal
		}
		refusal, err = change(ctx, tx)
		return cmp.Or(err, refusal)
	})
	if refusal != nil {
		return refusal
	}
	if err == nil && tx.head.Sequence > 0 {
		LogHead(db.log, tx.head)
	}
	return postgres.Failure(err)
}

// takeTurn locks the deployment's row, and returns its sealed keyring.
func (tx *ConfigTx) takeTurn(ctx context.Context) (keyring []byte, err error) {
	// The timeout frees the others if this replica dies with the lock.
	_, err = tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = '10s';
			SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`)
	if err != nil {
		return nil, err
	}
	err = tx.QueryRow(ctx, `UPDATE deployment SET config_version = config_version + 1, fenced_version = fenced_version + 1 RETURNING keyring`).Scan(&keyring)
	return keyring, err
}

// Fence makes every replica that knows nothing of stops, approvers or expiring keys fail closed, for good.
func (tx *ConfigTx) Fence(ctx context.Context) error {
	_, err := tx.Exec(ctx, `UPDATE deployment SET fenced_version = config_version, config_version = NULL WHERE config_version IS NOT NULL`)
	return err
}
