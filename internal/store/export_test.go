package store

// Statements returns the text of every statement that db has prepared.
func (db *DB) Statements() (texts []string) {
	for text := range db.statements.Range {
		texts = append(texts, text.(string))
	}
	return texts
}

// ForgetStatements makes [DB.Statements] start afresh.
func (db *DB) ForgetStatements() { db.statements.Clear() }
