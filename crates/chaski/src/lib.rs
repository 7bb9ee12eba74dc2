//! A white-box test generator for C that needs no harness.
