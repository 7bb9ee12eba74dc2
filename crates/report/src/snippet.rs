//! A message with the source line that it is about, and carets under the place.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use chaski_model::objective::Location;

use crate::printable::{printable, printable_lines};

/// `heading: message`, the place, and each note. Without a column the whole line is marked.
pub fn snippet(
    heading: &str,
    message: &str,
    location: &Location,
    source_line: Option<&[u8]>,
    notes: &[String],
) -> String {
    let title = Level::ERROR.with_name(heading).primary_title(printable(message));
    let notes = notes.iter().map(|note| Level::NOTE.no_name().message(printable(note)));
    let (path, line) = (printable(location.file.display()), location.line as usize);
    let group = match source_line {
        Some(bytes) => {
            let (text, marked) = mark(bytes, location.column);
            let source = Snippet::source(text).path(path).line_start(line);
            title.element(source.annotation(AnnotationKind::Primary.span(marked)))
        }
        None if line == 0 => annotate_snippets::Group::with_title(title),
        None => title.element(Origin::path(path).line(line)),
    };
    Renderer::plain().render(&[group.elements(notes)])
}

/// The line as text, and the range to mark in it. Columns count the bytes of the file.
fn mark(line: &[u8], column: u32) -> (String, std::ops::Range<usize>) {
    let shown = |bytes| printable_lines(String::from_utf8_lossy(bytes));
    let line = line.trim_ascii_end();
    let split = (column as usize).checked_sub(1).and_then(|at| line.split_at_checked(at));
    let (before, after) =
        split.unwrap_or_else(|| line.split_at(line.len() - line.trim_ascii_start().len()));
    let (before, after) = (shown(before), shown(after));
    let width = match split {
        Some(_) => after.chars().next().map_or(0, char::len_utf8),
        None => after.len(),
    };
    let start = before.len();
    (before + &after, start..start + width)
}
