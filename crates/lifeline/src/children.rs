//! The system calls that keep a child process from outliving us.
#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

/// Gives the child a process group of its own, out of reach of the terminal's Ctrl-C. On Linux it
/// is killed when the *thread* that spawns it ends. Elsewhere it is left to end by itself.
pub fn tie(command: &mut Command) {
    command.process_group(0);
    #[cfg(target_os = "linux")]
    {
        let parent = std::process::id();
        let die_with_parent = move || {
            // SAFETY: neither call touches memory.
            let tied = unsafe {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) == 0
                    && libc::getppid() as u32 == parent
            };
            if tied { Ok(()) } else { Err(std::io::Error::last_os_error()) }
        };
        // SAFETY: the closure makes only async-signal-safe calls, and does not allocate.
        unsafe { command.pre_exec(die_with_parent) };
    }
}

/// Kills a child that was [`tie`]d, with whatever it started, and waits for it.
pub fn kill(child: &mut Child) {
    // The child has not been waited for, so its id still names its own group.
    kill_group(child.id());
    // Both fail only if the child is gone already.
    let _ = child.kill();
    let _ = child.wait();
}

pub fn kill_group(leader: u32) {
    if let Ok(group @ 2..) = libc::pid_t::try_from(leader) {
        // SAFETY: killpg takes no pointers. It fails harmlessly if the group is gone.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
}
