//! The inputs of a program: its command line, files and variables.

use chaski_model::case::{
    Entry, Form, ObjectId, Pointer, Presence, Process, TestCase, read_bits, write_bits,
};

use super::Shapes;

/// With the program's own name.
const MAX_WORDS: usize = 16;

impl Shapes {
    /// Makes a new call of `main` a run of the program, with no arguments.
    pub fn start_process(&self, case: &mut TestCase) {
        case.process = Some(Process::default());
        self.set_command_line(case, &[self.program_name()]);
    }

    /// What a build would most likely call the program.
    pub fn program_name(&self) -> Vec<u8> {
        self.unit.source.file_stem().unwrap_or_default().as_encoded_bytes().to_vec()
    }

    /// Does nothing if `main` takes no arguments.
    pub fn set_command_line(&self, case: &mut TestCase, words: &[Vec<u8>]) -> Option<()> {
        let mut objects = case.command_line();
        self.fit_words(case, &mut objects, words.len())?;
        for (object, word) in objects.into_iter().zip(words) {
            let word = word.iter().copied().filter(|byte| *byte != 0);
            case.objects[object].bytes = word.chain([0]).collect();
            case.objects[object].count = case.objects[object].bytes.len() as u32;
        }
        Some(())
    }

    /// Makes `argv` as many strings as `argc` says, each of its own, and then a null pointer.
    pub(super) fn fit_command_line(&self, case: &mut TestCase) -> Option<()> {
        case.process.as_ref()?;
        let count = &case.objects[*case.calls.first()?.arguments.first()?].bytes;
        let count = read_bits(count.get(..4)?, 0, 32) as i32;
        let mut words = Vec::new();
        for word in case.command_line() {
            if case.objects[word].form == Form::Text && !words.contains(&word) {
                words.push(word);
            }
        }
        self.fit_words(case, &mut words, count.max(0) as usize)
    }

    fn fit_words(
        &self,
        case: &mut TestCase,
        words: &mut Vec<ObjectId>,
        count: usize,
    ) -> Option<()> {
        let (types, count) = (self.types(), count.clamp(1, MAX_WORDS));
        let [argc, argv, ..] = case.calls.first()?.arguments[..] else { return None };
        let word = types.pointee(case.objects[argv].element)?;
        let character = types.pointee(word)?;
        words.resize_with(count, || self.new_object(case, character, 1, Form::Text));
        write_bits(&mut case.objects[argc].bytes, 0, 32, count as u128);
        let table = match case.objects[argv].pointer_at(0) {
            Some(Pointer::Object { object, .. }) if case.objects[object].element == word => object,
            _ => self.new_object(case, word, 0, Form::Sized),
        };
        case.objects[argv].set_pointer(0, Some(Pointer::Object { object: table, offset: 0 }));
        let pointers = words.iter().map(|&object| Pointer::Object { object, offset: 0 });
        let table = &mut case.objects[table];
        table.form = Form::Sized;
        self.resize(table, count as u32 + 1);
        let offsets = (0..).step_by(types[word].size as usize);
        table.pointers = offsets.zip(pointers.chain([Pointer::Null])).collect();
        Some(())
    }

    pub(super) fn add_file(
        &self,
        case: &mut TestCase,
        name: Vec<u8>,
        wish: Presence,
        like: Option<usize>,
    ) -> Option<()> {
        let file = self.new_entry(case, name, wish, Form::Content);
        let files = &mut case.process.as_mut()?.files;
        if let Some(model) = like.map(|position| &files[position]) {
            case.objects[file.presence] = case.objects[model.presence].clone();
            case.objects[file.content] = case.objects[model.content].clone();
        }
        // What it takes after goes last, so that the next new name takes after the next file.
        let model = like.map(|position| files.remove(position));
        files.extend([file].into_iter().chain(model));
        Some(())
    }

    pub(super) fn add_variable(&self, case: &mut TestCase, name: Vec<u8>) -> Option<()> {
        let variable = self.new_entry(case, name, Presence::Absent, Form::Text);
        case.process.as_mut()?.variables.push(variable);
        Some(())
    }

    fn new_entry(&self, case: &mut TestCase, name: Vec<u8>, wish: Presence, form: Form) -> Entry {
        let presence = self.new_object(case, self.unit.byte, 1, Form::Value);
        case.objects[presence].bytes[0] = wish as u8;
        let content = self.new_object(case, self.unit.character, (form == Form::Text).into(), form);
        Entry { name, presence, content }
    }
}

/// Whether the system provides this string, so that the program may neither outgrow nor free it.
pub(super) fn is_provided(case: &TestCase, text: ObjectId) -> bool {
    let mut variables = case.process.iter().flat_map(|process| &process.variables);
    variables.any(|variable| variable.content == text) || case.command_line().contains(&text)
}
