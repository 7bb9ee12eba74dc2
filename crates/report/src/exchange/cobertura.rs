//! Cobertura's XML, with a package for each folder, a class for each file and a method for each
//! function.

use std::collections::BTreeMap;
use std::path::Path;

use chaski_model::record::Results;

use super::VERSION;
use super::coverage::{self, Count, File, Function, Line, Lines};
use super::xml::Element;

pub fn cobertura(results: &Results, root: &Path) -> String {
    let files = coverage::files(results, root);
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in &files {
        let folder = file.name.parent().filter(|it| !it.as_os_str().is_empty());
        folders.entry(folder.unwrap_or(Path::new("."))).or_default().push(file);
    }
    let packages = folders.iter().map(|(folder, files)| {
        let classes = Element::new("classes").holding(files.iter().copied().map(class));
        summed(Element::new("package").with("name", folder.display()), files).holding([classes])
    });
    let all = || files.iter().flat_map(|file| file.lines.values());
    let (lines, branches) = (Count::lines(all()), Count::branches(all()));
    summed(Element::new("coverage"), &Vec::from_iter(&files))
        .with("lines-covered", lines.hit)
        .with("lines-valid", lines.all)
        .with("branches-covered", branches.hit)
        .with("branches-valid", branches.all)
        .with("version", format_args!("chaski {VERSION}"))
        // The same results give the same bytes.
        .with("timestamp", 0)
        .holding([
            Element::new("sources").holding([Element::new("source").text(root.display())]),
            Element::new("packages").holding(packages),
        ])
        .document()
}

fn class(file: &File) -> Element {
    let name = file.name.file_name().unwrap_or_default().display();
    let class = Element::new("class").with("name", name).with("filename", file.name.display());
    let methods = file.functions.iter().map(|(name, function)| method(name, function));
    summed(class, &[file]).holding([Element::new("methods").holding(methods), lines(&file.lines)])
}

fn method(name: &str, function: &Function) -> Element {
    let method = Element::new("method").with("name", name).with("signature", "");
    rated(method, function.lines.values(), function.complexity).holding([lines(&function.lines)])
}

fn lines(lines: &Lines) -> Element {
    Element::new("lines").holding(lines.iter().map(|(number, line)| {
        let Count { hit, all } = Count::branches([line].into_iter());
        let line = Element::new("line").with("number", number).with("hits", u8::from(line.is_hit));
        let line = line.with("branch", all > 0);
        match (100 * hit).checked_div(all) {
            Some(percent) => line.with("condition-coverage", format!("{percent}% ({hit}/{all})")),
            None => line,
        }
    }))
}

fn summed(element: Element, files: &[&File]) -> Element {
    let complexity = files.iter().flat_map(|it| it.functions.values()).map(|it| it.complexity);
    rated(element, files.iter().flat_map(|it| it.lines.values()), complexity.sum())
}

fn rated<'a>(
    element: Element,
    lines: impl Iterator<Item = &'a Line> + Clone,
    complexity: u32,
) -> Element {
    // Rounded down, so that 1 means all.
    let rate = |it: Count| (10_000 * it.hit).checked_div(it.all).unwrap_or(10_000) as f64 / 1e4;
    element
        .with("line-rate", rate(Count::lines(lines.clone())))
        .with("branch-rate", rate(Count::branches(lines)))
        .with("complexity", complexity)
}
