//! Makes a run of a program one that a person might have typed.

use chaski_exec::Variation;
use chaski_model::case::{ObjectId, Presence, TestCase};

use super::Shrinker;
use crate::lab::QUICK_STEPS;

/// Goes where any text will do, so that a test sees what becomes of it.
const SAMPLE: &[u8] = b"One line.\nAnd 2 more words\n";

const NAMES: [&str; 4] = ["one", "two", "three", "four"];

fn fill(case: &mut TestCase, object: ObjectId, bytes: &[u8]) {
    case.objects[object].bytes = bytes.to_vec();
    case.objects[object].count = bytes.len() as u32;
}

impl Shrinker<'_, '_> {
    fn edit_words(&mut self, change: impl FnOnce(&mut Vec<Vec<u8>>)) -> bool {
        let (shapes, mut words) = (self.program.shapes(), self.case.words());
        change(&mut words);
        self.attempt(|case| shapes.set_command_line(case, &words))
    }

    pub(super) fn drop_words(&mut self) {
        // An option may go only with its argument.
        for count in [1, 2] {
            for at in (1..self.case.words().len()).rev() {
                if at + count <= self.case.words().len() {
                    self.edit_words(|words| _ = words.drain(at..at + count));
                }
            }
        }
    }

    /// Takes `-abc` apart, so that each option can be dropped, and seen at work, alone.
    pub(super) fn split_words(&mut self) {
        let mut at = 1;
        while let Some(word) = self.case.words().get(at) {
            if let [b'-', first, rest @ ..] = &word[..]
                && first.is_ascii_alphanumeric()
                && !rest.is_empty()
            {
                // The rest may be more options, or the argument of this one.
                let _ = [[b"-", rest].concat(), rest.to_vec()].into_iter().any(|next| {
                    let parts = [vec![b'-', *first], next];
                    self.reword(|words| words.splice(at..=at, parts).for_each(drop))
                });
            }
            at += 1;
        }
    }

    /// As [`Self::edit_words`], for a change that must make no difference to what the program does.
    fn reword(&mut self, change: impl FnOnce(&mut Vec<Vec<u8>>)) -> bool {
        let before = self.case.clone();
        let digest = |this: &mut Self| {
            let steps = 2 * this.choice.witness.steps + QUICK_STEPS;
            this.runner.replay(&this.case, steps, Variation::Usual);
            this.runner.reply_digest(&this.case)
        };
        let old = digest(self);
        let is_kept = self.edit_words(change) && digest(self) == old;
        if !is_kept {
            self.case = before;
        }
        is_kept
    }

    pub(super) fn drop_surroundings(&mut self) {
        let Some(process) = self.case.process.clone() else { return };
        for entry in process.variables.iter().chain(&process.files) {
            self.edit(|case| case.objects[entry.presence].bytes[0] = Presence::Absent as u8);
        }
    }

    pub(super) fn spell_words(&mut self) {
        let words = self.case.words();
        if !words.is_empty() {
            let name = self.program.shapes().program_name();
            self.edit_words(|words| words[0] = name);
        }
        let is_operand = |(_, word): &(usize, &Vec<u8>)| {
            !word.starts_with(b"-") && (word.is_empty() || !word.iter().all(u8::is_ascii_digit))
        };
        for ((at, word), name) in words.iter().enumerate().skip(1).filter(is_operand).zip(NAMES) {
            let suffix = &word[word.iter().rposition(|byte| *byte == b'.').unwrap_or(word.len())..];
            let _ = self.edit_words(|words| words[at] = name.into())
                || self.edit_words(|words| words[at] = [name.as_bytes(), suffix].concat());
        }
    }

    pub(super) fn spell_contents(&mut self) {
        let Some(process) = self.case.process.clone() else { return };
        for variable in &process.variables {
            if self.case.text(variable.content).is_empty() {
                self.edit(|case| fill(case, variable.content, b"value\0"));
            }
        }
        let present =
            process.files.iter().filter(|it| it.presence(&self.case) == Presence::Present);
        let contents = present.map(|file| file.content).chain(self.case.standard_input);
        for content in Vec::from_iter(contents) {
            let bytes = self.case.objects[content].bytes.clone();
            let letters = Vec::from_iter(bytes.iter().map(|it| if *it == 0 { b'a' } else { *it }));
            let _ = self.edit(|case| fill(case, content, SAMPLE))
                || self.edit(|case| fill(case, content, &letters));
        }
    }
}
