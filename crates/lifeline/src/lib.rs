//! Makes it harmless to kill chaski: no child process outlives it, and no file is half written.

mod children;
mod files;

pub use children::{kill, kill_group, tie};
pub use files::replace;
