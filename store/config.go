package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// ConfigVersion changes whenever a policy or a key does.
func (s *Store) ConfigVersion(ctx context.Context) (version int64, err error) {
	err = s.quick.one(ctx, `SELECT config_version FROM deployment`, nil, &version)
	return version, err
}

// configure runs a change to policies or keys. Such changes take turns. If change returns a
// refusal, nothing is changed and configure returns it.
func (s *Store) configure(ctx context.Context, change func(context.Context, pgx.Tx) (refusal, err error)) error {
	ctx, cancel := context.WithTimeout(ctx, slowLimit)
	defer cancel()
	var refusal error
	err := pgx.BeginTxFunc(ctx, s.quick, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
		// The timeout frees the others if this replica dies with the lock.
		if _, err = tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = '10s';
			SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
			UPDATE deployment SET config_version = config_version + 1`); err != nil {
			return err
		}
		if refusal, err = change(ctx, tx); err != nil {
			return err
		}
		return refusal
	})
	if refusal != nil {
		return refusal
	}
	return failure(err)
}
