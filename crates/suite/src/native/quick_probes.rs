//! At -O0, calling the probes would take most of a long loop's time.

/// Makes each probe call its function only the first time, at some cost in compiling.
pub(super) fn with_quick_probes(text: &[u8], labels: usize) -> Vec<u8> {
    const CALL: &[u8] = b"__chaski_hit(";
    let mut quick = format!("extern unsigned char __chaski_recorded[{labels}];\n").into_bytes();
    let mut rest = text;
    while let Some(at) = rest.windows(CALL.len()).position(|window| window == CALL) {
        let (before, after) = (&rest[..at], &rest[at + CALL.len()..]);
        let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
        quick.extend(before);
        if digits > 0 && after.get(digits) == Some(&b')') {
            let label = String::from_utf8_lossy(&after[..digits]);
            quick.extend(
                format!("(__chaski_recorded[{label}]?(void)0:__chaski_hit({label}))").bytes(),
            );
            rest = &after[digits + 1..];
        } else {
            quick.extend(CALL);
            rest = after;
        }
    }
    quick.extend(rest);
    quick
}
