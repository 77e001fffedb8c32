//! The owner's say in what is removed.

use regex::Regex;

/// What to remove and what to keep, beyond the roster. The default suits most owners.
#[derive(Clone, Default)]
pub struct Rules {
    /// Domains, in lower case, whose links are kept. Subdomains match too, and `*` matches all.
    pub keep_links: Vec<String>,
    /// The source's ids that become `[CHANNEL]` when typed as text.
    pub channel_ids: Vec<String>,
    /// The source's team and organisation ids, which become `[REDACTED]` when typed as text.
    pub workspace_ids: Vec<String>,
    /// Words that stay when they stand alone, though they are also someone's name.
    pub keep_words: Vec<String>,
    /// Removes every part of every known name, even where it is used as an ordinary word.
    pub strict_names: bool,
    /// Words and phrases that become `[REDACTED]`. They are matched, and gated, as names are.
    pub redact_terms: Vec<String>,
    /// Whatever these match in the text as typed becomes `[REDACTED]`.
    pub redact_patterns: Vec<Regex>,
}
