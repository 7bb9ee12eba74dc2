//! The reports of chaski.
