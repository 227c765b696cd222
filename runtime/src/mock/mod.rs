//! An in-process stand-in for a declared server.
