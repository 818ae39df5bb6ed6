package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/interlock-pdp/interlock/internal/audit"
)

// ConfigVersion changes whenever a policy or a key does. It also follows a rotation of the secret,
// and fails if this replica lacks the new one.
func (s *Store) ConfigVersion(ctx context.Context) (version int64, err error) {
	var keyring []byte
	if err = s.quick.one(ctx, `SELECT config_version, keyring FROM deployment`, nil, &version, &keyring); err == nil {
		_, err = s.follow(keyring)
	}
	return version, err
}

// A configTx is a transaction that may add to the chain of changes.
type configTx struct {
	pgx.Tx
	keys *audit.Keys
	// head is the link that it added, if any.
	head audit.Link
}

// configure runs a change to the deployment. Such changes take turns. If change returns a
// refusal, nothing is changed and configure returns it.
func (s *Store) configure(ctx context.Context, change func(context.Context, *configTx) (refusal, err error)) error {
	ctx, cancel := context.WithTimeout(ctx, slowLimit)
	defer cancel()
	var refusal error
	tx := &configTx{keys: s.keys}
	err := pgx.BeginTxFunc(ctx, s.quick, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(begun pgx.Tx) (err error) {
		tx.Tx = begun
		// The timeout frees the others if this replica dies with the lock.
		if _, err = tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = '10s';
			SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`); err != nil {
			return err
		}
		var keyring []byte
		if err = tx.QueryRow(ctx, `UPDATE deployment SET config_version = config_version + 1 RETURNING keyring`).Scan(&keyring); err != nil {
			return err
		}
		if _, refusal = s.follow(keyring); refusal != nil {
			return refusal
		}
		if refusal, err = change(ctx, tx); err != nil {
			return err
		}
		return refusal
	})
	if refusal != nil {
		return refusal
	}
	if err == nil && tx.head.Sequence > 0 {
		logHead(s.log, tx.head)
	}
	return failure(err)
}
