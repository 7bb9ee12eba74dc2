//! Mutation of a program's command line, files and variables.

use chaski_model::case::{ObjectId, Presence, TestCase};

use super::{Mutator, pick};

const MAX_PRODUCTS: usize = 64;
const MAX_PRODUCT_BYTES: usize = 2048;

/// What the program has written. Many read their own format, which no mutation would hit on.
#[derive(Default)]
pub(super) struct Products(Vec<Vec<u8>>);

impl Products {
    pub fn add(&mut self, product: &[u8], rng: &mut fastrand::Rng) {
        if !(1..=MAX_PRODUCT_BYTES).contains(&product.len())
            || self.0.iter().any(|it| it == product)
        {
            return;
        }
        match self.0.len() < MAX_PRODUCTS {
            true => self.0.push(product.to_vec()),
            false => self.0[rng.usize(..MAX_PRODUCTS)] = product.to_vec(),
        }
    }
}

fn contents_of(case: &TestCase) -> Vec<ObjectId> {
    let files = case.process.iter().flat_map(|process| &process.files);
    let present = files.filter(|file| file.presence(case) == Presence::Present);
    present.map(|file| file.content).chain(case.standard_input).collect()
}

impl Mutator<'_, '_> {
    pub(super) fn change_process(&mut self, case: &mut TestCase) -> Option<()> {
        match self.rng.u8(..10) {
            0..6 => self.change_command_line(case),
            6 | 7 => self.change_presence(case),
            _ => self.replace_content(case),
        }
    }

    fn change_command_line(&mut self, case: &mut TestCase) -> Option<()> {
        let mut words = case.words();
        let last = words.len().checked_sub(1)?;
        let (at, gap) = (self.rng.usize(last.min(1)..=last), self.rng.usize(1..=last + 1));
        match self.rng.u8(..12) {
            0..5 => words.insert(gap, self.word()?),
            5 => words.splice(gap..gap, [self.word()?, self.word()?]).for_each(drop),
            6 if at > 0 => _ = words.remove(at),
            7 if at > 0 => words.swap(at, gap.min(last)),
            8 => words[at].extend(self.short_string()?),
            9 => words[0] = self.short_string()?,
            _ => words[at] = self.word()?,
        }
        self.lab.program.shapes().set_command_line(case, &words)
    }

    /// One that could be an option, a command or the end of a name, and is no message.
    fn short_string(&mut self) -> Option<Vec<u8>> {
        let is_word =
            |it: &&Vec<u8>| it.iter().all(|byte| byte.is_ascii_graphic() && *byte != b'%');
        let words = Vec::from_iter(self.dictionary.strings.iter().filter(is_word));
        pick(self.rng, &words).map(|word| (*word).clone())
    }

    fn word(&mut self) -> Option<Vec<u8>> {
        Some(match self.rng.u8(..12) {
            0 | 1 => vec![b'-', *pick(self.rng, &self.dictionary.bytes)?],
            // The letters for `getopt` are in a string.
            2 | 3 => self.short_string().and_then(|it| Some(vec![b'-', *pick(self.rng, &it)?]))?,
            4 => [&b"--"[..], &self.short_string()?].concat(),
            5 | 6 => self.short_string()?,
            7 => (self.rng.u32(..256) >> self.rng.u8(..8)).to_string().into(),
            8 => pick(self.rng, self.donor.words().get(1..)?)?.clone(),
            9 => [&b"a"[..], &self.short_string()?].concat(),
            _ => vec![self.rng.u8(b'a'..=b'c')],
        })
    }

    fn change_presence(&mut self, case: &mut TestCase) -> Option<()> {
        let process = case.process.as_ref()?;
        let entries = Vec::from_iter(process.files.iter().chain(&process.variables));
        let entry = *pick(self.rng, &entries)?;
        let presence = match entry.presence(case) {
            _ if self.rng.u8(..5) == 0 => Presence::Directory,
            Presence::Present => Presence::Absent,
            _ => Presence::Present,
        };
        let object = entry.presence;
        case.objects[object].bytes[0] = presence as u8;
        Some(())
    }

    fn replace_content(&mut self, case: &mut TestCase) -> Option<()> {
        let target = *pick(self.rng, &contents_of(case))?;
        let bytes = match self.rng.u8(..3) {
            0 => &self.donor.objects[*pick(self.rng, &contents_of(self.donor))?].bytes,
            _ => pick(self.rng, &self.products.0)?,
        };
        let target = &mut case.objects[target];
        if self.rng.u8(..4) != 0 || target.bytes.len() > MAX_PRODUCT_BYTES {
            target.bytes.clear();
        }
        target.bytes.extend(bytes);
        target.count = target.bytes.len() as u32;
        Some(())
    }
}
