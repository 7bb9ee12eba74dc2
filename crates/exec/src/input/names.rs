//! What the names of parameters and fields say about which length belongs to which buffer.

/// Words that make an integer a length.
const LENGTH_WORDS: [&str; 21] = [
    "len",
    "length",
    "size",
    "sz",
    "siz",
    "count",
    "cnt",
    "n",
    "nb",
    "num",
    "nmemb",
    "cap",
    "capacity",
    "bytes",
    "avail",
    "left",
    "remaining",
    "cb",
    "cch",
    "nelem",
    "argc",
];

/// Words that say nothing about which buffer is meant.
const FILLER_WORDS: [&str; 11] =
    ["p", "ptr", "buf", "buff", "buffer", "next", "max", "of", "u", "x", "ux"];

const SYNONYMS: [&[&str]; 3] =
    [&["src", "source", "in", "input"], &["dst", "dest", "out", "output"], &["arg", "argv"]];

/// The lower-case words of `srcSize`, `num_tokens` or `buflen`.
fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = '_';
    for letter in name.chars() {
        if letter == '_' || letter.is_uppercase() && previous.is_lowercase() {
            words.push(String::new());
        }
        if let (Some(word), false) = (words.last_mut(), letter == '_') {
            word.extend(letter.to_lowercase());
        }
        previous = letter;
    }
    words.iter().filter(|word| !word.is_empty()).flat_map(|word| split_compound(word)).collect()
}

fn split_compound(word: &str) -> Vec<String> {
    if !LENGTH_WORDS.contains(&word) {
        for suffix in ["length", "len", "size", "count", "sz"] {
            if let Some(stem) = word.strip_suffix(suffix) {
                return vec![stem.to_owned(), suffix.to_owned()];
            }
        }
        if let Some(stem) =
            word.strip_prefix('n').filter(|stem| stem.len() > 3 && stem.ends_with('s'))
        {
            return vec!["n".to_owned(), stem.to_owned()];
        }
    }
    vec![word.to_owned()]
}

/// The words that tell one buffer from another, in a common spelling.
fn stem(name: &str, dropped: &[&str]) -> Vec<String> {
    let telling = words(name)
        .into_iter()
        .filter(|word| !LENGTH_WORDS.contains(&word.as_str()) && !dropped.contains(&word.as_str()));
    telling
        .map(|word| match SYNONYMS.iter().find(|group| group.contains(&word.as_str())) {
            Some(group) => group[0].to_owned(),
            None => {
                word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&word).to_owned()
            }
        })
        .collect()
}

pub(super) fn is_length(name: &str) -> bool {
    words(name).iter().any(|word| LENGTH_WORDS.contains(&word.as_str()))
}

/// Whether a length names no buffer in particular, as `len` does and `key_len` does not.
pub(super) fn is_bare_length(name: &str) -> bool {
    is_length(name) && stem(name, &FILLER_WORDS).is_empty()
}

/// Whether `length` names `buffer`, as `avail_in` does `next_in`, and `buffer_size` does `buffer`.
pub(super) fn is_length_of(length: &str, buffer: &str) -> bool {
    let agree = |dropped: &[&str]| {
        let stem_of_buffer = stem(buffer, dropped);
        !stem_of_buffer.is_empty() && stem_of_buffer == stem(length, dropped)
    };
    is_length(length) && (agree(&[]) || agree(&FILLER_WORDS))
}

pub(super) fn is_plural(name: &str) -> bool {
    let last = words(name).pop().unwrap_or_default();
    last.len() > 3 && last.ends_with('s') && !last.ends_with("ss") && !last.ends_with("us")
        || ["array", "list", "table", "vec", "argv"].contains(&last.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_name_their_buffers() {
        for (length, buffer) in [
            ("num_tokens", "tokens"),
            ("token_count", "tokens"),
            ("avail_in", "next_in"),
            ("inputSize", "source"),
            ("maxOutputSize", "dest"),
            ("buflen", "buf"),
            ("nitems", "items"),
            ("buffer_length", "buffer"),
        ] {
            assert!(is_length_of(length, buffer), "{length} of {buffer}");
        }
        for (length, buffer) in [("avail_out", "next_in"), ("key_len", "value"), ("key", "key")] {
            assert!(!is_length_of(length, buffer), "{length} of {buffer}");
        }
    }

    #[test]
    fn only_some_lengths_are_bare() {
        assert!(["len", "n", "buf_size", "maxLen", "cap"].into_iter().all(is_bare_length));
        assert!(!["key_len", "flags", "name", "offset"].into_iter().any(is_bare_length));
    }
}
