package sql

import (
	"cmp"
	"strings"
	"unicode"
)

// Kinds are those of PostgreSQL 17's statements.
var Kinds = strings.Fields(`
	alter_collation alter_database alter_database_refresh_coll alter_database_set alter_default_privileges alter_domain alter_enum alter_event_trig
	alter_extension alter_extension_contents alter_fdw alter_foreign_server alter_function alter_object_depends alter_object_schema alter_op_family
	alter_operator alter_owner alter_policy alter_publication alter_role alter_role_set alter_seq alter_stats alter_subscription alter_system
	alter_t_s_configuration alter_t_s_dictionary alter_table alter_table_move_all alter_table_space_options alter_type alter_user_mapping call check_point
	close_portal cluster comment composite_type constraints_set copy create_am create_cast create_conversion create_domain create_enum create_event_trig
	create_extension create_fdw create_foreign_server create_foreign_table create_function create_index create_op_class create_op_family create_plang
	create_policy create_publication create_range create_role create_schema create_seq create_stats create_subscription create_table create_table_as
	create_table_space create_transform create_trig create_user_mapping create_view createdb deallocate declare_cursor define delete discard do drop
	drop_owned drop_role drop_subscription drop_table_space drop_user_mapping dropdb execute explain fetch grant grant_role import_foreign_schema insert
	listen load lock merge notify prepare reassign_owned refresh_mat_view reindex rename replica_identity return rule sec_label select set show
	transaction truncate unlisten update vacuum`)

// ownKinds are those whose names in the parser are not SQL's.
var ownKinds = map[string]string{
	"CreateStmt": "create_table", "IndexStmt": "create_index", "ViewStmt": "create_view", "VariableSetStmt": "set", "VariableShowStmt": "show",
}

// kindOf takes the parser's name, such as AlterTableStmt.
func kindOf(statement string) string {
	var snake []rune
	for i, r := range strings.TrimSuffix(statement, "Stmt") {
		if unicode.IsUpper(r) && i > 0 {
			snake = append(snake, '_')
		}
		snake = append(snake, unicode.ToLower(r))
	}
	return cmp.Or(ownKinds[statement], string(snake))
}
