//! Writes tests as C, and confirms them natively.
