//! The simple commands of a shell script, and their words. This finds where a word ends, and `shlex` unquotes it.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

pub(crate) const PROJECT: &str = "$SCORESTONE_PROJECT";
pub(crate) const ENVIRONMENT: &str = "$SCORESTONE_ENVIRONMENT";

/// Words that may stand before the program of a command, as may variables, options and numbers.
const LAUNCHERS: [&str; 18] = [
    "exec", "env", "command", "time", "timeout", "nice", "nohup", "stdbuf", "if", "then", "elif", "else",
    "while", "until", "do", "{", "!", "export",
];

#[derive(Debug, Default)]
pub(crate) struct Simple {
    /// A command that is substituted leaves a `$`. A function's name and a pattern of `case` end in `()`. The
    /// text of a here-document is a last word.
    pub(crate) words: Vec<String>,
    /// Commands that `|` or `||` joins have the same number, and those that run later a higher one.
    pub(crate) statement: usize,
    /// Whether it follows `||`.
    pub(crate) is_fallback: bool,
}

impl Simple {
    /// Its program, and the words after that.
    pub(crate) fn invocation(&self) -> &[String] {
        let is_prefix = |word: &&String| {
            word.contains('=')
                || LAUNCHERS.contains(&word.as_str())
                || word.starts_with(|it: char| it == '-' || it.is_ascii_digit())
        };
        &self.words[self.words.iter().take_while(is_prefix).count()..]
    }

    /// The script that it gives to a shell, as `sh -c` does.
    pub(crate) fn inner_script(&self) -> Option<&str> {
        let [program, arguments @ ..] = self.invocation() else { return None };
        let is_shell = ["sh", "bash", "dash", "zsh"].contains(&program.rsplit('/').next()?);
        let takes_script =
            |word: &String| word.starts_with('-') && word.ends_with('c') || word.starts_with("<<");
        arguments
            .iter()
            .skip_while(|word| !takes_script(word))
            .nth(1)
            .filter(|_| is_shell)
            .map(String::as_str)
    }
}

/// In the order in which they begin.
pub(crate) fn commands(script: &str) -> Vec<Simple> {
    let script =
        script.replace("${SCORESTONE_PROJECT}", PROJECT).replace("${SCORESTONE_ENVIRONMENT}", ENVIRONMENT);
    let mut scanner = Scanner {
        rest: script.chars().peekable(),
        commands: vec![Simple::default()],
        level: Level::default(),
        outer: Vec::new(),
        statement: 0,
        documents: Vec::new(),
    };
    while let Some(letter) = scanner.rest.next() {
        scanner.read(letter);
    }
    while !scanner.outer.is_empty() {
        scanner.leave();
    }
    scanner.end_command();
    scanner.commands.retain(|command| !command.words.is_empty());
    scanner.commands
}

pub(crate) fn split(script: &str) -> Vec<String> {
    commands(script).into_iter().flat_map(|command| command.words).collect()
}

/// Whether `letter` parts the paths within one word, such as an option or a quoted script.
pub(crate) fn parts_paths(letter: char) -> bool {
    letter.is_whitespace() || ";|&<>()=:,`'\"".contains(letter)
}

/// The script itself, a subshell or a substitution.
#[derive(Default)]
struct Level {
    /// The index of the command that is being read.
    command: usize,
    /// With its quotes.
    word: String,
    quote: Option<char>,
    closer: Option<char>,
}

struct Scanner<'a> {
    rest: Peekable<Chars<'a>>,
    commands: Vec<Simple>,
    level: Level,
    outer: Vec<Level>,
    statement: usize,
    /// The commands whose here-documents begin on the next line, and the words that end those.
    documents: Vec<(usize, String)>,
}

impl Scanner<'_> {
    fn read(&mut self, letter: char) {
        let next = self.rest.peek().copied();
        let Level { word, quote, closer, .. } = &mut self.level;
        match letter {
            _ if *quote == Some(letter) => {
                *quote = None;
                word.push(letter);
            }
            _ if *quote == Some('\'') => word.push(letter),
            '\\' => {
                word.extend(self.rest.next().filter(|it| *it != '\n').into_iter().flat_map(|it| ['\\', it]))
            }
            '`' | ')' if *closer == Some(letter) && quote.is_none() => self.leave(),
            '`' => {
                word.push('$');
                self.enter('`');
            }
            // Arithmetic and arrays hold no command.
            '(' if quote.is_none() && word.ends_with('=')
                || next == Some('(') && (quote.is_none() || word.ends_with('$')) =>
            {
                self.keep_bracketed();
            }
            '(' if word.ends_with('$') && !word.ends_with("\\$") => self.enter(')'),
            _ if quote.is_some() => word.push(letter),
            '\'' | '"' => {
                *quote = Some(letter);
                word.push(letter);
            }
            '#' if word.is_empty() => while self.rest.next_if(|it| *it != '\n').is_some() {},
            '&' if word.ends_with(['<', '>']) || next == Some('>') => word.push(letter),
            '(' if next == Some(')') => {
                self.rest.next();
                self.end_as_label(self.level.command);
            }
            '(' => self.enter(')'),
            ')' => {
                let earlier = &self.commands[..self.level.command];
                let alternatives = earlier.iter().rev().take_while(|it| it.statement == self.statement);
                self.end_as_label(earlier.len() - alternatives.count());
            }
            '|' => {
                let is_fallback = self.rest.next_if_eq(&'|').is_some();
                self.end_command();
                self.commands[self.level.command].is_fallback = is_fallback;
                while self.documents.is_empty() && self.rest.next_if(|it| it.is_whitespace()).is_some() {}
            }
            ';' | '&' | '\n' => {
                self.end_command();
                self.statement += 1;
                if letter == '\n' {
                    self.read_documents();
                }
            }
            _ if letter.is_whitespace() => self.end_word(),
            _ => word.push(letter),
        }
    }

    fn end_word(&mut self) {
        let quoted = take(&mut self.level.word);
        if quoted.is_empty() {
            return;
        }
        let word = shlex::split(&quoted).map_or_else(|| quoted.clone(), |parts| parts.join(" "));
        let words = &mut self.commands[self.level.command].words;
        // The word that ends a here-document joins its operator.
        let (quoted, word) = match words.pop_if(|last| last == "<<" || last == "<<-") {
            Some(operator) => (operator.clone(), operator + &word),
            None => (quoted, word),
        };
        let end = word.trim_start_matches("<<").trim_start_matches('-');
        if quoted.starts_with("<<") && !end.is_empty() && !end.starts_with('<') {
            self.documents.push((self.level.command, end.into()));
        }
        words.push(word);
    }

    fn end_command(&mut self) {
        self.end_word();
        self.commands[self.level.command].statement = self.statement;
        self.level.command = self.commands.len();
        self.commands.push(Simple::default());
    }

    /// Ends the command, and marks it and those from `first` on as names that start nothing.
    fn end_as_label(&mut self, first: usize) {
        self.end_command();
        let labels = self.commands[first..].iter_mut().filter_map(|command| command.words.last_mut());
        labels.for_each(|label| label.push_str("()"));
    }

    fn enter(&mut self, closer: char) {
        let inner = Level { command: self.commands.len(), closer: Some(closer), ..Level::default() };
        self.commands.push(Simple::default());
        self.outer.push(std::mem::replace(&mut self.level, inner));
    }

    fn leave(&mut self) {
        self.end_command();
        self.level = self.outer.pop().unwrap_or_default();
    }

    fn keep_bracketed(&mut self) {
        let mut depth = 1;
        self.level.word.push('(');
        while depth > 0
            && let Some(letter) = self.rest.next()
        {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            self.level.word.push(letter);
        }
    }

    fn read_documents(&mut self) {
        for (command, end) in take(&mut self.documents) {
            let mut text = String::new();
            while self.rest.peek().is_some() {
                let line: String = self.rest.by_ref().take_while(|it| *it != '\n').collect();
                if line.trim_start_matches('\t') == end {
                    break;
                }
                text.extend([&*line, "\n"]);
            }
            self.commands[command].words.push(text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_shell_would_start_is_a_program() {
        let script = "f() { a 'b; c' \"$(d \"e;\") `g`\"; } # h\nn=$((i + 1)); x=(j k)\ncase $n in\nl|m) o;; esac\np <<E\nq's\nE\nr";
        let commands = commands(script);
        let programs: Vec<&str> =
            commands.iter().filter_map(|it| it.invocation().first()).map(|it| &**it).collect();
        assert_eq!(programs, ["f()", "a", "d", "g", "}", "case", "l()", "m()", "o", "esac", "p", "r"]);
    }

    #[test]
    fn any_text_can_be_split() {
        let letters: Vec<char> = "ab é\n\\'\"`$()<<>|&;#=-".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            split(
                &(0..random.usize(..24)).map(|_| letters[random.usize(..letters.len())]).collect::<String>(),
            );
        }
    }
}
