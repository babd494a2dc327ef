package store

// Statements returns the text of every statement that a SQLite database has prepared.
func (db *DB) Statements() (texts []string) {
	for text := range db.engine.(*sqliteEngine).statements.Range {
		texts = append(texts, text.(string))
	}
	return texts
}

// ForgetStatements makes [DB.Statements] start afresh.
func (db *DB) ForgetStatements() { db.engine.(*sqliteEngine).statements.Clear() }
