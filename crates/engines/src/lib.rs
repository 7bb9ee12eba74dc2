//! The search engines of chaski and their scheduler.
