//! What a test of `main` gives a program beside its arguments and standard input.

use serde::{Deserialize, Serialize};

use super::{ObjectId, Pointer, TestCase};

/// The functions of the C library that do their real work in a run of `main`, on its own files and
/// variables. In any other test they are stubs.
pub const HOSTED: &str = "fopen fopen64 freopen freopen64 fdopen open open64 creat creat64 tmpfile \
    tmpfile64 mkstemp mkstemp64 read write close lseek lseek64 ftruncate ftruncate64 fsync remove \
    unlink rename mkdir access umask stat stat64 lstat lstat64 fstat fstat64 chmod fchmod chown \
    fchown utime utimes getenv secure_getenv setenv unsetenv getopt __posix_getopt getopt_long \
    basename __xpg_basename dirname";

pub fn is_hosted(symbol: &str) -> bool {
    HOSTED.split_whitespace().any(|name| name == symbol)
}

/// Each list has what the program asks for, in that order. Nothing else exists.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Process {
    /// Names start from the root, which is the current directory too, and have no `.` or `..`.
    pub files: Vec<Entry>,
    pub variables: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub name: Vec<u8>,
    /// One byte that is a [`Presence`]. As an object, engines vary it like any other input.
    pub presence: ObjectId,
    /// A file's [`super::Form::Content`], or a variable's [`super::Form::Text`].
    pub content: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Absent = 0,
    Present = 1,
    /// For a variable, the same as present.
    Directory = 2,
}

impl Entry {
    pub fn presence(&self, case: &TestCase) -> Presence {
        match case.objects[self.presence].bytes[0] {
            0 => Presence::Absent,
            2 => Presence::Directory,
            _ => Presence::Present,
        }
    }
}

impl Process {
    /// Its objects, each with an identifier for formulas.
    pub fn parts(&self) -> impl Iterator<Item = (ObjectId, String)> {
        let files = (1..).zip(&self.files).map(|(at, it)| (it, format!("file_{at}")));
        let variables = (1..).zip(&self.variables).map(|(at, it)| (it, format!("variable_{at}")));
        files.chain(variables).flat_map(|(it, name)| {
            [(it.presence, format!("{name}_kind")), (it.content, format!("{name}_bytes"))]
        })
    }
}

impl TestCase {
    /// The strings of `argv`, if this is a run of a `main` that takes them.
    pub fn command_line(&self) -> Vec<ObjectId> {
        let target = |pointer: Pointer| match pointer {
            Pointer::Object { object, offset: 0 } => Some(object),
            _ => None,
        };
        let table = self.process.as_ref().and_then(|_| {
            target(self.objects[*self.calls.first()?.arguments.get(1)?].pointer_at(0)?)
        });
        let pointers = table.into_iter().flat_map(|table| &self.objects[table].pointers);
        pointers.filter_map(|(_, pointer)| target(*pointer)).collect()
    }

    pub fn words(&self) -> Vec<Vec<u8>> {
        self.command_line().into_iter().map(|word| self.text(word).to_vec()).collect()
    }

    /// A [`super::Form::Text`] without its terminator.
    pub fn text(&self, object: ObjectId) -> &[u8] {
        self.objects[object].bytes.split(|byte| *byte == 0).next().unwrap_or_default()
    }
}
