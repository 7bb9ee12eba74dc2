//! Hand-built tests over real units, printed, compiled and run.

mod draft;
mod endings;
mod environment;
mod files;
mod images;
mod long_runs;
mod project;
mod style;
