//! Source positions, from the metadata that `-gline-tables-only` gives.

use std::path::PathBuf;

use chaski_ir::{FileId, Position};
use chaski_model::IndexVec;
use rustc_hash::FxHashMap;

/// The metadata nodes that matter, by number.
#[derive(Default)]
pub struct DebugInfo {
    pub files: IndexVec<FileId, PathBuf>,
    file_nodes: FxHashMap<u32, FileId>,
    /// The file node of each function and lexical block.
    scopes: FxHashMap<u32, u32>,
    locations: FxHashMap<u32, Location>,
}

#[derive(Clone, Copy)]
pub struct Location {
    pub line: u32,
    pub scope: u32,
    pub inlined_at: Option<u32>,
}

impl DebugInfo {
    pub fn add_file(&mut self, node: u32, path: PathBuf) {
        let known = self.files.position(|known| *known == path);
        self.file_nodes.insert(node, known.unwrap_or_else(|| self.files.push(path)));
    }

    pub fn add_scope(&mut self, node: u32, file: u32) {
        self.scopes.insert(node, file);
    }

    pub fn add_location(&mut self, node: u32, location: Location) {
        self.locations.insert(node, location);
    }

    pub fn position(&self, node: u32) -> Option<Position> {
        let mut location = self.locations.get(&node)?;
        // Newer versions of clang describe a check as a function inlined at the checked operation.
        if location.line == 0 {
            location = self.locations.get(&location.inlined_at?)?;
        }
        let file = *self.file_nodes.get(self.scopes.get(&location.scope)?)?;
        Some(Position { file, line: location.line })
    }
}
