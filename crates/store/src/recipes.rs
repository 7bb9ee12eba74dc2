//! How each unit's tests are built, which is kept so that one Makefile can cover all the units.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use rusqlite::{Connection, Result};

/// Its paths, those in flags too, hold for the output folder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    /// The unit's key, which is the path of its source.
    pub key: PathBuf,
    pub tests: Compilation,
    pub faults: Option<Compilation>,
    pub linked: Vec<Compilation>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Compilation {
    pub file: PathBuf,
    pub flags: Vec<OsString>,
}

pub(crate) fn write(database: &Connection, recipe: &Recipe) -> Result<()> {
    let key = recipe.key.as_os_str().as_bytes();
    database.execute("DELETE FROM compilations WHERE key = ?", [key])?;
    let mut insert = database.prepare("INSERT INTO compilations VALUES (?, ?, ?, ?)")?;
    let own =
        [("tests", &recipe.tests)].into_iter().chain(recipe.faults.iter().map(|it| ("faults", it)));
    for (role, Compilation { file, flags }) in
        own.chain(recipe.linked.iter().map(|it| ("linked", it)))
    {
        let flags =
            flags.iter().flat_map(|flag| [flag.as_bytes(), b"\0"]).collect::<Vec<_>>().concat();
        insert.execute((key, role, file.as_os_str().as_bytes(), flags))?;
    }
    Ok(())
}

/// In the order of their keys.
pub(crate) fn read(database: &Connection) -> Result<Vec<Recipe>> {
    let mut recipes = BTreeMap::new();
    let mut select = database.prepare("SELECT * FROM compilations ORDER BY rowid")?;
    let mut rows = select.query(())?;
    while let Some(row) = rows.next()? {
        let path = |column| row.get(column).map(|bytes| PathBuf::from(OsString::from_vec(bytes)));
        let flags: Vec<u8> = row.get("flags")?;
        let flags = flags
            .split_inclusive(|byte| *byte == 0)
            .map(|it| OsStr::from_bytes(&it[..it.len() - 1]).into());
        let compilation = Compilation { file: path("file")?, flags: flags.collect() };
        let recipe = recipes
            .entry(path("key")?)
            .or_insert_with_key(|key: &PathBuf| Recipe { key: key.clone(), ..Recipe::default() });
        match row.get::<_, String>("role")?.as_str() {
            "tests" => recipe.tests = compilation,
            "faults" => recipe.faults = Some(compilation),
            _ => recipe.linked.push(compilation),
        }
    }
    Ok(recipes.into_values().collect())
}
