package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"time"

	"github.com/ncruces/go-sqlite3"

	"cortex/internal/sqlfile"
)

// lockTimeout outlasts the longest write that Cortex makes, the atomic restore
// of a very large backup.
const lockTimeout = 10 * time.Minute

// A Tx is a transaction. It is valid only during the call that it is passed
// to, and only for one goroutine.
//
// Statements are prepared once and cached by their text, so pass values as
// arguments. An argument is nil, a string, a []byte, an integer, a float, a
// bool, a time.Time (stored as microseconds) or a named form of one.
type Tx struct {
	db    *DB
	conn  *sqlite3.Conn
	stmts map[string]*sqlite3.Stmt

	erasing bool
	spent   bool // the connection must not be used again
}

func connect(uri string, db *DB) (*Tx, error) {
	// SQLite's heap is reserved address space, touched only as needed. Bulk
	// deletions keep their undo logs in it.
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), 2<<30), uri+"&mode=rw")
	if err != nil {
		return nil, err
	}
	tx := &Tx{db: db, conn: conn, stmts: map[string]*sqlite3.Stmt{}}
	// Without stable plans, SQLite prepares a statement anew whenever its LIMIT is bound.
	_, err = conn.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true)
	if err = errors.Join(err, conn.BusyTimeout(lockTimeout)); err == nil {
		// The system caches the file too, so a small cache reads as fast. A large
		// write keeps up to 16 MB of pages before it spills them to the log. The log
		// starts over at 1 MB, since syncing a file that has grown takes longer.
		err = conn.Exec(sqlfile.Pragmas + "PRAGMA cache_size=-2048; PRAGMA cache_spill=-16384; PRAGMA wal_autocheckpoint=256")
	}
	if err != nil {
		tx.close()
		return nil, err
	}
	return tx, nil
}

func (tx *Tx) close() {
	for _, stmt := range tx.stmts {
		stmt.Close()
	}
	tx.conn.Close()
}

func (tx *Tx) run(begin string, fn func(*Tx) error) error {
	tx.erasing = false
	err := tx.Exec(begin)
	if err == nil {
		err = fn(tx)
	}
	// A cancellation must interrupt neither the commit nor the rollback.
	tx.conn.SetInterrupt(context.Background())
	if err == nil {
		err = tx.Exec("COMMIT")
	}
	if !tx.conn.GetAutocommit() && tx.Exec("ROLLBACK") != nil {
		tx.spent = true
	}
	return err
}

// Key returns the archive's own random 32 bytes, for keyed hashes.
func (tx *Tx) Key() []byte { return tx.db.hashKey }

// Exec runs one statement.
func (tx *Tx) Exec(sql string, args ...any) error {
	return tx.Query(sql, args...).Each(func(Row) error { return nil })
}

// Changes returns how many rows the last statement inserted, updated or deleted.
func (tx *Tx) Changes() int { return int(tx.conn.Changes()) }

// LastRow returns the rowid of the last row inserted.
func (tx *Tx) LastRow() int64 { return tx.conn.LastInsertRowID() }

// Rows is a statement that is ready to run, by one call of Each or Scan.
type Rows struct {
	stmt *sqlite3.Stmt
	once bool // not the cached statement, so closed after use
	err  error
}

// Query readies one statement. Queries may nest.
func (tx *Tx) Query(sql string, args ...any) Rows {
	rows := Rows{stmt: tx.stmts[sql]}
	rows.once = rows.stmt != nil && rows.stmt.Busy()
	if rows.stmt == nil || rows.once {
		var tail string
		if rows.stmt, tail, rows.err = tx.conn.Prepare(sql); rows.err != nil {
			return rows
		}
		if !rows.once {
			tx.stmts[sql] = rows.stmt
		}
		if tail != "" {
			panic("store: more than one statement in " + sql)
		}
	}
	if len(args) != rows.stmt.BindCount() {
		panic("store: wrong number of arguments for " + sql)
	}
	for i := 0; i < len(args) && rows.err == nil; i++ {
		rows.err = bind(rows.stmt, i+1, args[i])
	}
	return rows
}

// Stop, returned by the function given to [Rows.Each], ends it without error.
var Stop = fs.SkipAll

// Each calls fn for each row, until fn returns an error.
func (r Rows) Each(fn func(Row) error) error {
	defer r.release()
	if r.err != nil {
		return r.err
	}
	for r.stmt.Step() {
		if err := fn(Row{r.stmt}); errors.Is(err, Stop) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return r.stmt.Err()
}

// Scan reads the first row as [Row.Scan] does, and reports whether there was one.
func (r Rows) Scan(dest ...any) (found bool, err error) {
	defer r.release()
	if r.err != nil {
		return false, r.err
	}
	if !r.stmt.Step() {
		return false, r.stmt.Err()
	}
	Row{r.stmt}.Scan(dest...)
	return true, nil
}

func (r Rows) release() {
	if r.once {
		r.stmt.Close()
	} else if r.stmt != nil {
		_ = r.stmt.Reset() // repeats the error of the last step
	}
}

// Column returns the first column of every row.
func Column[T any](rows Rows) ([]T, error) {
	var values []T
	err := rows.Each(func(r Row) error {
		var v T
		r.Scan(&v)
		values = append(values, v)
		return nil
	})
	return values, err
}

// A Row is the current result of a query. Columns count from 0, and NULL reads
// as the zero value.
type Row struct{ stmt *sqlite3.Stmt }

func (r Row) Int(col int) int       { return r.stmt.ColumnInt(col) }
func (r Row) Int64(col int) int64   { return r.stmt.ColumnInt64(col) }
func (r Row) Float(col int) float64 { return r.stmt.ColumnFloat(col) }
func (r Row) Bool(col int) bool     { return r.stmt.ColumnBool(col) }
func (r Row) Text(col int) string   { return r.stmt.ColumnText(col) }
func (r Row) Bytes(col int) []byte  { return r.stmt.ColumnBlob(col, nil) }

// Raw returns a text or blob in SQLite's own memory, valid until the next row.
func (r Row) Raw(col int) []byte { return r.stmt.ColumnRawBlob(col) }

// Time reads microseconds since 1970.
func (r Row) Time(col int) time.Time {
	if r.stmt.ColumnType(col) == sqlite3.NULL {
		return time.Time{}
	}
	return time.UnixMicro(r.Int64(col)).UTC()
}

// Scan stores the first columns through pointers to the types that an
// argument may have.
func (r Row) Scan(dest ...any) {
	for col, d := range dest {
		switch d := d.(type) {
		case *time.Time:
			*d = r.Time(col)
		case *[]byte:
			*d = r.Bytes(col)
		default:
			switch v := reflect.ValueOf(d).Elem(); {
			case v.Kind() == reflect.String:
				v.SetString(r.Text(col))
			case v.Kind() == reflect.Bool:
				v.SetBool(r.Bool(col))
			case v.CanFloat():
				v.SetFloat(r.Float(col))
			case v.CanUint():
				v.SetUint(uint64(r.Int64(col)))
			default:
				v.SetInt(r.Int64(col))
			}
		}
	}
}

func bind(stmt *sqlite3.Stmt, i int, arg any) error {
	switch arg := arg.(type) {
	case nil:
		return stmt.BindNull(i)
	case string:
		return stmt.BindText(i, arg)
	case int64:
		return stmt.BindInt64(i, arg)
	case []byte:
		if len(arg) == 0 {
			return stmt.BindZeroBlob(i, 0)
		}
		return stmt.BindBlob(i, arg)
	case time.Time:
		return stmt.BindInt64(i, arg.UnixMicro())
	}
	switch v := reflect.ValueOf(arg); {
	case v.Kind() == reflect.String:
		return stmt.BindText(i, v.String())
	case v.Kind() == reflect.Bool:
		return stmt.BindBool(i, v.Bool())
	case v.CanInt():
		return stmt.BindInt64(i, v.Int())
	case v.CanUint():
		return stmt.BindInt64(i, int64(v.Uint()))
	case v.CanFloat():
		return stmt.BindFloat(i, v.Float())
	default:
		return fmt.Errorf("store: cannot bind a %s", v.Type())
	}
}
