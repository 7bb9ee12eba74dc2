//! Whether this machine can run a twin.

use std::ffi::OsStr;
use std::process::Command;
use std::sync::OnceLock;

use super::Platform;
use super::real::Witness;
use crate::Toolchain;

impl Platform {
    /// Fails, with a whole sentence, if no test of the twin could be confirmed here.
    pub fn check_host(&self, toolchain: &Toolchain) -> Result<(), String> {
        static NARROW: OnceLock<Result<(), String>> = OnceLock::new();
        if !self.twin_flags.iter().any(|flag| flag == "-m32") {
            return Ok(());
        }
        NARROW.get_or_init(|| run_narrow_program(toolchain)).clone().map_err(|problem| {
            format!(
                "no test for {} can be confirmed, since this machine does not build and run 32-bit \
                 programs. Install gcc-multilib, or give --runner; `chaski prove` needs neither.\n{problem}",
                self.triple
            )
        })
    }
}

fn run_narrow_program(toolchain: &Toolchain) -> Result<(), String> {
    let folder = tempfile::tempdir().map_err(|error| format!("cannot create a folder: {error}"))?;
    let program = folder.path().join("empty");
    let job = ["-m32".as_ref(), OsStr::new("-o"), program.as_ref()];
    Witness { program: toolchain.clang(), flags: &[] }
        .ask(&job, "int main(void) { return 0; }\n")?;
    match Command::new(&program).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("an empty program ends with {status}")),
        Err(error) => Err(format!("an empty program does not start: {error}")),
    }
}
