//! What std does not offer: asking what the C library defines.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};

/// The C library's variables, which a test file must not define again.
const VARIABLES: &str = "stdin stdout stderr environ __environ optarg optind opterr optopt tzname \
    timezone daylight signgam program_invocation_name program_invocation_short_name __progname \
    in6addr_any in6addr_loopback error_message_count __libc_single_threaded";

/// Where `library`, or one that it depends on, has a symbol.
fn address_in(library: &CStr, symbol: &str) -> Option<usize> {
    let symbol = CString::new(symbol).ok()?;
    // SAFETY: both strings are terminated, the handle is checked before use, and the address is
    // only compared. These libraries stay loaded, so the handle needs no closing.
    let address = unsafe {
        let handle = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY);
        if handle.is_null() {
            return None;
        }
        libc::dlsym(handle, symbol.as_ptr())
    };
    (!address.is_null()).then_some(address.addr())
}

pub(crate) fn is_library_variable(symbol: &str) -> bool {
    VARIABLES.split_whitespace().any(|variable| variable == symbol)
}

/// Whether the C library or the maths library defines this function.
pub(crate) fn is_library_function(symbol: &str) -> bool {
    address_in(c"libm.so.6", symbol).is_some() && !is_library_variable(symbol)
}

/// Whether the C library defines it, and the maths library does not.
pub(crate) fn is_libc_function(symbol: &str) -> bool {
    is_library_function(symbol)
        && address_in(c"libc.so.6", symbol) == address_in(c"libm.so.6", symbol)
}
