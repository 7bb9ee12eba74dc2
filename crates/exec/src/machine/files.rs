//! The file system of a run of `main`. It is in memory, and starts as the test case's files.
//!
//! A node is a stream that holds a file's bytes. The models keep descriptors and positions.

use chaski_model::case::{Presence, TestCase};

use super::environment::{MAX_STREAM_BYTES, Stream};
use super::{Mode, State, Step, Stop, stop};
use crate::code::transfer;
use crate::input::Need;
use crate::trace::{Shadow, View};

const NO_SUCH_FILE: i32 = 2;
const NOT_A_DIRECTORY: i32 = 20;

pub(crate) const DIRECTORY: u32 = 0o040_000;
pub(crate) const USUAL_FILE: u32 = 0o100_644;
const PERMISSIONS: u32 = 0o7777;

/// Every file system takes a name this long.
const MAX_NAME_BYTES: usize = 255;
const MAX_PATHS: usize = 32;

/// What the models of hosted functions ask for. `models/hosted.h` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Service {
    Path,
    PathKind,
    PathNode,
    PathBind,
    NewNode,
    NodeMode,
    NodeSetMode,
    NodeResize,
    NodeIsAsGiven,
    NewStream,
    VariableIsSet,
    Variable,
}

impl Service {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("__chaski_")? {
            "path" => Self::Path,
            "path_kind" => Self::PathKind,
            "path_node" => Self::PathNode,
            "path_bind" => Self::PathBind,
            "new_node" => Self::NewNode,
            "node_mode" => Self::NodeMode,
            "node_set_mode" => Self::NodeSetMode,
            "node_resize" => Self::NodeResize,
            "node_is_as_given" => Self::NodeIsAsGiven,
            "new_stream" => Self::NewStream,
            "variable_is_set" => Self::VariableIsSet,
            "variable" => Self::Variable,
            _ => return None,
        })
    }
}

/// A name that the program has asked for.
pub(crate) struct Path {
    pub name: Vec<u8>,
    /// Its position among the test case's files.
    pub input: Option<usize>,
    pub first_node: Option<u32>,
    pub node: Option<u32>,
}

impl State<'_> {
    pub(super) fn serve(
        &mut self,
        service: Service,
        [a, b]: [u64; 2],
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step<u64> {
        let (number, second) = (a as u32 as usize, b as u32);
        let environment = &mut self.environment;
        Ok(match service {
            Service::Path => {
                let name = self.read_text(a, case)?.to_vec();
                (self.find_path(&name, second != 0, case)? as u32).into()
            }
            Service::PathKind => self.path_kind(number, case, shadow),
            Service::PathNode => environment.process.paths[number].node.unwrap_or(0).into(),
            Service::PathBind => {
                environment.process.paths[number].node = (second != 0).then_some(second);
                0
            }
            Service::NewNode => {
                environment.add_stream(Stream { mode: a as u32, ..Stream::default() })?.into()
            }
            Service::NodeMode => environment.streams[number].mode.into(),
            Service::NodeSetMode => {
                let node = &mut environment.streams[number];
                node.mode = node.mode & !PERMISSIONS | second & PERMISSIONS;
                node.has_chosen_mode = true;
                0
            }
            Service::NodeResize if b > MAX_STREAM_BYTES => return stop(Stop::Invalid),
            Service::NodeResize => {
                environment.streams[number].bytes.resize(b as usize, 0);
                environment.streams[number].is_written = true;
                0
            }
            Service::NodeIsAsGiven => {
                let node = &environment.streams[number];
                (node.mode != 0 && node.content.is_some() && !node.is_written).into()
            }
            Service::NewStream => self.open(Stream::default())?,
            Service::VariableIsSet => match self.find_variable(a, case)? {
                Some(variable) => self.input_byte(variable.presence, case, shadow),
                None => 0,
            },
            Service::Variable => {
                self.find_variable(a, case)?.map_or(0, |it| self.inputs[it.content])
            }
        })
    }

    /// The one byte of an object as a primitive's result, which a solver may then choose.
    fn input_byte(
        &self,
        object: chaski_model::case::ObjectId,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> u64 {
        shadow.loaded(View(self), transfer(0), self.memory.slot(self.inputs[object]).start, 8);
        case.objects[object].bytes[0].into()
    }

    fn path_kind(&self, number: usize, case: &TestCase, shadow: &mut dyn Shadow) -> u64 {
        let path = &self.environment.process.paths[number];
        match case.process.as_ref().zip(path.input).filter(|_| path.node == path.first_node) {
            Some((process, input)) => self.input_byte(process.files[input].presence, case, shadow),
            None => self.presence(number) as u64,
        }
    }

    fn presence(&self, path: usize) -> Presence {
        match self.environment.process.paths[path].node {
            None => Presence::Absent,
            Some(node) if self.environment.streams[node as usize].mode & DIRECTORY != 0 => {
                Presence::Directory
            }
            Some(_) => Presence::Present,
        }
    }

    /// The number of a path, or an error as a negative number.
    fn find_path(&mut self, name: &[u8], is_to_be_made: bool, case: &TestCase) -> Step<i32> {
        if name.len() > MAX_NAME_BYTES {
            return stop(Stop::Invalid);
        } else if name.is_empty() {
            return Ok(-NO_SUCH_FILE);
        }
        let parts = Vec::from_iter(name.split(|byte| *byte == b'/'));
        let is_special = |part: &&[u8]| matches!(*part, b"" | b"." | b"..");
        let (mut way, mut path) = (Vec::new(), self.root()?);
        for (position, part) in parts.iter().enumerate() {
            match self.presence(path) {
                Presence::Directory => {}
                // The sandbox resolves these by their spelling, and a real system would not.
                _ if parts[position..].iter().any(is_special) => return stop(Stop::Invalid),
                Presence::Absent => return Ok(-NO_SUCH_FILE),
                Presence::Present => return Ok(-NOT_A_DIRECTORY),
            }
            match *part {
                b".." => _ = way.pop(),
                _ => way.extend((!is_special(part)).then_some(*part)),
            }
            let wish = match position + 1 == parts.len() {
                false => Presence::Directory,
                true if is_to_be_made => Presence::Absent,
                true => Presence::Present,
            };
            path = self.path_named(way.join(&b'/'), path, wish, case)?;
        }
        Ok(path as i32)
    }

    fn root(&mut self) -> Step<usize> {
        if self.environment.process.paths.is_empty() {
            let stream = Stream { mode: DIRECTORY | 0o700, ..Stream::default() };
            let node = Some(self.environment.add_stream(stream)?);
            let root = Path { name: Vec::new(), input: None, first_node: node, node };
            self.environment.process.paths.push(root);
        }
        Ok(0)
    }

    fn path_named(
        &mut self,
        name: Vec<u8>,
        parent: usize,
        wish: Presence,
        case: &TestCase,
    ) -> Step<usize> {
        let paths = &self.environment.process.paths;
        if let Some(known) = paths.iter().position(|path| path.name == name) {
            return Ok(known);
        } else if paths.len() == MAX_PATHS {
            return stop(Stop::Invalid);
        }
        // A directory that the program has made starts empty.
        let is_in_given = paths[parent].node == paths[parent].first_node;
        let files = case.process.as_ref().filter(|_| is_in_given).map(|it| &it.files[..]);
        let input = files.unwrap_or_default().iter().position(|file| file.name == name);
        if let (Some(files), None) = (files, input) {
            // A name that comes from an input changes with it, and its file should stay as it was.
            let is_spare = |at: &usize| {
                let is_inside = |name: &[u8]| {
                    name.strip_prefix(&*files[*at].name).is_some_and(|it| it.starts_with(b"/"))
                };
                paths.iter().all(|path| path.input != Some(*at))
                    && files.iter().any(|it| is_inside(&it.name)) == (wish == Presence::Directory)
            };
            let like = (0..files.len()).find(is_spare);
            if self.mode == Mode::Exploring
                || self.environment.process.follows_names && like.is_some()
            {
                return stop(Stop::Need(Need::File { name, wish, like }));
            }
        }
        let file = files.zip(input).map(|(files, input)| &files[input]);
        let node = match file.map(|file| (file.presence(case), file.content)) {
            None | Some((Presence::Absent, _)) => None,
            Some((Presence::Directory, _)) => {
                Some(Stream { mode: DIRECTORY | 0o755, ..Stream::default() })
            }
            Some((Presence::Present, content)) => Some(Stream {
                content: Some(content),
                bytes: case.objects[content].bytes.clone(),
                mode: USUAL_FILE,
                ..Stream::default()
            }),
        };
        let node = node.map(|node| self.environment.add_stream(node)).transpose()?;
        let paths = &mut self.environment.process.paths;
        paths.push(Path { name, input, first_node: node, node });
        Ok(paths.len() - 1)
    }
}
