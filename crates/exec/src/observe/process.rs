//! What a run of `main` has printed, and what it has done to files.

use chaski_ir::Module;
use chaski_model::test::{Change, Effects};

use super::build_marks;
use crate::machine::{DIRECTORY, State, USUAL_FILE};

/// A longer literal would bury the test.
const MAX_SHOWN_BYTES: usize = 16 << 10;

pub(super) fn effects(state: &State) -> Effects {
    effects_as(state, |bytes| showable(bytes, &state.program.module))
}

pub(super) fn effects_as(state: &State, show: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Effects {
    let environment = &state.environment;
    let shown = |node: u32| show(&environment.streams[node as usize].bytes);
    let changes = environment.process.paths.iter().filter_map(|path| {
        let Some(node) = path.node else {
            return path.first_node.map(|_| (path.name.clone(), Change::Removed));
        };
        let (file, is_new) = (&environment.streams[node as usize], path.node != path.first_node);
        let mode = (file.has_chosen_mode || file.mode != USUAL_FILE).then_some(file.mode & 0o7777);
        let change = match file.mode & DIRECTORY {
            0 => (is_new || file.is_written || mode.is_some())
                .then(|| Change::Written { bytes: shown(node), mode }),
            _ => is_new.then_some(Change::MadeDirectory),
        };
        Some((path.name.clone(), change?))
    });
    // `abort` and `_exit` lose what is in buffers, which the models do not have.
    let is_whole = environment.process.has_flushed;
    Effects {
        output: shown(1).filter(|output| is_whole || output.is_empty()),
        errors: shown(2),
        files: Some(Vec::from_iter(changes)).filter(|changes| is_whole || changes.is_empty()),
    }
}

fn showable(bytes: &[u8], module: &Module) -> Option<Vec<u8>> {
    (bytes.len() <= MAX_SHOWN_BYTES && !build_marks::is_in(bytes, module)).then(|| bytes.to_vec())
}

/// Leaves out what another run did differently.
pub(super) fn keep_agreed(ours: &mut Effects, theirs: &Effects) {
    ours.output.take_if(|it| Some(&*it) != theirs.output.as_ref());
    ours.errors.take_if(|it| Some(&*it) != theirs.errors.as_ref());
    let others = theirs.files.as_deref().unwrap_or_default();
    for ((_, change), (_, other)) in ours.files.iter_mut().flatten().zip(others) {
        if let (Change::Written { bytes, mode }, Change::Written { bytes: b, mode: m }) =
            (change, other)
        {
            bytes.take_if(|it| Some(&*it) != b.as_ref());
            mode.take_if(|it| Some(*it) != *m);
        }
    }
    let names = |files: &[(Vec<u8>, Change)]| Vec::from_iter(files.iter().map(|it| it.0.clone()));
    ours.files.take_if(|files| names(files) != names(others));
}
