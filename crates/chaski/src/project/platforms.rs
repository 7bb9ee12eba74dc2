//! Which machine a file is for, by `--target` or by its compile command.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chaski_front::{Platform, Toolchain};

use super::flags::{self, Flag};

/// How the flags start that choose a machine, its data model or its library.
const OF_THE_MACHINE: &str = "-m --target -target --sysroot -isysroot -specs --specs -nostdinc \
    -fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char -fshort-enums -fno-short-enums \
    -fshort-wchar -fno-short-wchar -fsingle-precision-constant";

/// Cross compilers that do not answer as gcc does.
const UNASKABLE: &str =
    "armcc iccarm iccavr iccriscv iccrx icc430 armcl cl2000 cl430 sdcc xc8 ccrx";

/// Flags, and the platform that they are the twin's of. There is none for this machine.
#[derive(Clone)]
pub(super) struct Build {
    pub flags: Vec<OsString>,
    pub platform: Option<Arc<Platform>>,
}

type Answer = Result<Arc<Platform>, String>;

/// Asks each compiler once for each set of flags.
pub(super) struct Platforms<'a> {
    toolchain: &'a Toolchain,
    target: Option<&'a str>,
    answers: HashMap<(PathBuf, Vec<OsString>), Answer>,
}

impl<'a> Platforms<'a> {
    pub fn new(toolchain: &'a Toolchain, target: Option<&'a str>) -> Self {
        Self { toolchain, target, answers: HashMap::new() }
    }

    /// Takes the flags for another machine out of both lists. Its twin's go in their place, last.
    pub fn settle(
        &mut self,
        compiler: Option<&Path>,
        own: &mut Vec<OsString>,
        common: &mut Vec<OsString>,
    ) -> Result<Option<Arc<Platform>>, String> {
        let all = flags::group(&[&own[..], &common[..]].concat());
        let has = |word: &str| all.iter().any(|flag| flag.words() == [word]);
        let of_flags = all.iter().rev().find_map(target_of);
        let name = compiler.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let Some(triple) = self.target.or(of_flags.as_deref()).or(prefix_of(&name)) else {
            let is_unaskable =
                UNASKABLE.split_whitespace().any(|it| it == name.trim_end_matches(".exe"));
            if is_unaskable || has("-mthumb") || has("-marm") {
                return Err("it is built for another processor; name that with --target".into());
            }
            return Ok(is_32_bit(&all).then(|| self.i386(own, common)));
        };
        let parts = Vec::from_iter(triple.split('-'));
        match (parts[0], parts.contains(&"linux")) {
            ("x86_64", true) if !is_32_bit(&all) => {
                *own = words(flags::group(own).iter().filter(|it| target_of(it).is_none()));
                return Ok(None);
            }
            ("x86_64" | "i386" | "i486" | "i586" | "i686", true) => {
                return Ok(Some(self.i386(own, common)));
            }
            _ if has("-funsigned-bitfields") => {
                return Err("-funsigned-bitfields is not supported, since clang ignores it".into());
            }
            _ => {}
        }
        let is_of_machine =
            |flag: &Flag| OF_THE_MACHINE.split_whitespace().any(|it| flag.starts_with(it));
        let mut machine =
            words(all.iter().filter(|it| is_of_machine(it) && target_of(it).is_none()));
        let program = match compiler {
            Some(named) if prefix_of(&name) == Some(triple) => named.to_owned(),
            Some(named) if of_flags.as_deref() == Some(triple) && is_installed(named) => {
                machine.insert(0, format!("--target={triple}").into());
                named.to_owned()
            }
            _ if of_flags.is_none() && is_installed(format!("{triple}-gcc").as_ref()) => {
                format!("{triple}-gcc").into()
            }
            _ => {
                machine.insert(0, format!("--target={triple}").into());
                self.toolchain.clang().to_owned()
            }
        };
        let platform = self.ask(program, machine)?;
        for list in [&mut *own, &mut *common] {
            *list = words(flags::group(list).iter().filter(|it| !is_of_machine(it)));
        }
        common.extend(platform.twin_flags.iter().cloned());
        Ok(Some(platform))
    }

    fn i386(&self, own: &mut Vec<OsString>, common: &mut Vec<OsString>) -> Arc<Platform> {
        let platform = Platform::i386(self.toolchain);
        for list in [own, &mut *common] {
            let is_other = |flag: &&Flag| flag.words() != ["-m32"] && target_of(flag).is_none();
            *list = words(flags::group(list).iter().filter(is_other));
        }
        common.extend(platform.twin_flags.iter().cloned());
        Arc::new(platform)
    }

    fn ask(&mut self, program: PathBuf, flags: Vec<OsString>) -> Answer {
        let ask = |(program, flags): &(PathBuf, Vec<OsString>)| {
            // Compile commands may come from a machine that has the same compiler elsewhere.
            let bare = Path::new(program.file_name().unwrap_or_default());
            let found = [program, bare].into_iter().find(|it| is_installed(it)).ok_or_else(|| {
                format!(
                    "its compiler {} is not installed, and only that can tell its target's sizes and headers",
                    program.display()
                )
            })?;
            Platform::ask(self.toolchain, found, flags).map(Arc::new)
        };
        self.answers.entry((program, flags)).or_insert_with_key(ask).clone()
    }
}

fn words<'f>(flags: impl Iterator<Item = &'f Flag>) -> Vec<OsString> {
    flags.flat_map(Flag::words).cloned().collect()
}

fn target_of(flag: &Flag) -> Option<String> {
    let value = flag.value_of("--target=").or(flag.value_of("-target"))?;
    Some(value.to_string_lossy().into_owned())
}

fn is_32_bit(flags: &[Flag]) -> bool {
    let mut widths = flags.iter().filter(|it| it.words() == ["-m32"] || it.words() == ["-m64"]);
    widths.next_back().is_some_and(|last| last.words() == ["-m32"])
}

/// The `arm-none-eabi` of `arm-none-eabi-gcc-12.2`. Wrappers such as `musl-gcc` have none.
fn prefix_of(name: &str) -> Option<&str> {
    let bare = name
        .trim_end_matches(".exe")
        .trim_end_matches(|it: char| matches!(it, '0'..='9' | '.' | '-'));
    let prefix = ["-gcc", "-clang", "-cc", "-g++", "-clang++", "-c++"]
        .iter()
        .find_map(|end| bare.strip_suffix(end))?;
    let is_machine = prefix.contains('-') || ["avr", "msp430", "xc16", "xc32"].contains(&prefix);
    is_machine.then_some(prefix)
}

fn is_installed(program: &Path) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    match program.components().count() {
        1 => std::env::split_paths(&folders).any(|folder| folder.join(program).is_file()),
        _ => program.is_file(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_cross_compiler_has_a_machine_in_its_name() {
        assert_eq!(prefix_of("arm-none-eabi-gcc-12.2.1"), Some("arm-none-eabi"));
        assert_eq!(prefix_of("riscv32-unknown-elf-cc"), Some("riscv32-unknown-elf"));
        assert_eq!(prefix_of("avr-gcc.exe"), Some("avr"));
        for name in ["gcc-12", "cc", "clang-19", "musl-gcc", "chaski-cc"] {
            assert_eq!(prefix_of(name), None);
        }
    }
}
