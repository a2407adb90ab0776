package ipc

import "gochild/internal/wire"

const (
	writableClass = "org.apache.hadoop.io.Writable"
	nullClass     = "org.apache.hadoop.io.ObjectWritable$NullInstance"
)

// Object is a value as ObjectWritable writes it: the declared class, which picks the method
// among its overloads, and then the value.
type Object []byte

// Writable is an instance of class, passed as the declared class.
func Writable(declared, class string, fields []byte) Object {
	return append(wire.AppendUTF8(wire.AppendUTF8(nil, declared), class), fields...)
}

// Null is a null of the declared class.
func Null(declared string) Object {
	return Writable(writableClass, nullClass, wire.AppendUTF8(nil, declared))
}

// Int is an int.
func Int(v int) Object { return wire.AppendInt(wire.AppendUTF8(nil, "int"), v) }

// Bool is a boolean.
func Bool(v bool) Object { return wire.AppendBool(wire.AppendUTF8(nil, "boolean"), v) }

// String is a java.lang.String, cut to wire.MaxUTF8 characters.
func String(s string) Object { return wire.AppendUTF8(wire.AppendUTF8(nil, "java.lang.String"), s) }

// Open reads the class names that start an Object, and leaves d at the value.
// It reports false for null, which is also what a void method returns.
func Open(d *wire.Decoder) bool {
	switch d.UTF8() {
	case "boolean", "int", "java.lang.String":
	default:
		if d.UTF8() == nullClass {
			d.UTF8()
			return false
		}
	}
	return d.Err() == nil
}
