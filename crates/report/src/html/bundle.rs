//! Joins the style sheets, and the modules of the script, that are built into the binary.

macro_rules! texts {
    ($folder:literal: $($name:literal),* $(,)?) => {
        [$(include_str!(concat!($folder, "/", $name))),*]
    };
}

pub(super) fn style() -> String {
    let sheets = texts!["styles":
        "theme.css", "layout.css", "parts.css", "table.css", "summary.css", "source.css", "tree.css",
    ];
    sheets.concat()
}

pub(super) fn script() -> String {
    // A module comes after those that it imports.
    let modules = texts!["scripts":
        "dom.js", "words.js", "data.js", "routes.js", "highlight.js", "widgets.js", "table.js",
        "diagnosis.js", "evidence.js", "lines.js", "timeline.js", "summary.js", "faults.js",
        "source.js", "gaps.js", "tests.js", "record.js", "metrics.js", "layout.js", "drawing.js",
        "canvas.js", "node.js", "tree.js", "theme.js", "main.js",
    ];
    modules.map(scoped).concat()
}

/// Gives a module a scope of its own. What it exports goes to the scope that all of them share, so
/// imports are dropped, and must rename nothing.
fn scoped(module: &str) -> String {
    let (mut body, mut exports) = (String::new(), Vec::new());
    let mut lines = module.lines();
    while let Some(line) = lines.next() {
        if line.starts_with("import ") {
            [line].into_iter().chain(&mut lines).find(|it| it.ends_with(';'));
            continue;
        }
        let declaration = line.strip_prefix("export ");
        exports.extend(declaration.and_then(|it| it.split([' ', '(']).nth(1)));
        body += declaration.unwrap_or(line);
        body.push('\n');
    }
    let exports = exports.join(", ");
    format!("const {{ {exports} }} = (() => {{\n{body}return {{ {exports} }};\n}})();\n")
}
