//! The status database of chaski.
