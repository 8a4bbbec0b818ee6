//! Passes that make a program smaller and faster.
