//! What the words of a setting's key say about its value.

/// The last part of a dotted key.
pub(super) fn last_part(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

/// The words of a key's last part in lower case, whether it is `run_id`, `RUN-ID` or `runId`.
pub(super) struct Words(Vec<String>);

impl Words {
    pub(super) fn of(key: &str) -> Self {
        let mut spaced = String::new();
        let mut follows_lower = false;
        for letter in last_part(key).chars() {
            if follows_lower && letter.is_uppercase() {
                spaced.push(' ');
            }
            follows_lower = letter.is_lowercase();
            spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        }
        Self(spaced.split_whitespace().map(str::to_owned).collect())
    }

    pub(super) fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(&&**word))
    }

    pub(super) fn ends_in(&self, words: &[&str]) -> bool {
        self.0.last().is_some_and(|last| words.contains(&&**last))
    }

    /// Whether it ends in one of `first` and then one of `second`, apart or as one word.
    pub(super) fn ends_in_pair(&self, first: &[&str], second: &[&str]) -> bool {
        let is_joined = |word: &str| {
            first.iter().any(|start| word.strip_prefix(start).is_some_and(|rest| second.contains(&rest)))
        };
        match &self.0[..] {
            [.., last] if is_joined(last) => true,
            [.., one, two] => first.contains(&&**one) && second.contains(&&**two),
            _ => false,
        }
    }
}
