//! Runs programs as native code.
