//! A message with the source line that it is about, and carets under the place.

use annotate_snippets::{Annotation, AnnotationKind, Level, Origin, Renderer, Snippet};
use chaski_model::objective::Location;

use crate::printable::{printable, printable_lines};

/// `heading: message`, the place, and each note. Without a column nothing is marked.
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
        Some(bytes) if location.column == 0 => {
            let source = Snippet::<Annotation>::source(shown(bytes.trim_ascii_end())).fold(false);
            title.element(source.path(format!("{path}:{line}")).line_start(line))
        }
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
    let line = line.trim_ascii_end();
    let (before, after) = line.split_at(line.len().min(column as usize - 1));
    let (before, after) = (shown(before), shown(after));
    let (start, width) = (before.len(), after.chars().next().map_or(0, char::len_utf8));
    (before + &after, start..start + width)
}

fn shown(bytes: &[u8]) -> String {
    printable_lines(String::from_utf8_lossy(bytes))
}
