//! Finds the `atwz` invocations in a shell command line, and adds `--as` to them.

use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

/// Words that may stand before a program's name without being the program.
const PREFIXES: &[&str] = &["command", "env", "exec", "nice", "nohup", "stdbuf", "time", "timeout"];

/// Commands whose name has one more word. Permission rules match a prefix, so `--as` follows it.
const GROUPS: &[&[&str]] =
    &[&["code"], &["handoff"], &["promise"], &["rule"], &["task"], &["team"], &["team", "recipe"]];

/// `line` with `--as agent` after each `atwz` subcommand that names no agent, if there is one.
pub fn sign(line: &str, agent: &str) -> Option<String> {
    sign_as_read(line, line, agent)
}

/// The same for a line of another shell. `posix` has its commands at the same bytes.
pub fn sign_as_read(line: &str, posix: &str, agent: &str) -> Option<String> {
    if !line.contains("atwz") {
        return None;
    }
    let mut places: Vec<usize> = commands(posix)
        .iter()
        .filter_map(|words| Invocation::of(posix, words))
        .filter(|invocation| !invocation.names_agent)
        .map(|invocation| invocation.name_end)
        .collect();
    if places.is_empty() {
        return None;
    }
    places.sort_unstable();
    let flag = format!(" --as {}", shlex::try_quote(agent).ok()?);
    let mut signed = String::new();
    let mut copied = 0;
    for place in places {
        signed.push_str(&line[copied..place]);
        signed.push_str(&flag);
        copied = place;
    }
    Some(signed + &line[copied..])
}

/// Whether the line runs one of these `atwz` commands.
pub fn runs(line: &str, names: &[&str]) -> bool {
    line.contains("atwz")
        && names.iter().any(|name| line.contains(name))
        && commands(line)
            .iter()
            .filter_map(|words| Invocation::of(line, words))
            .any(|it| names.contains(&it.name[0]))
}

/// Whether the line may leave a process running after it has returned.
pub fn lingers(line: &str) -> bool {
    let puts_behind = || {
        let Some(tree) = parse(line) else { return true };
        let is_operator = |(at, _)| {
            tree.root_node().descendant_for_byte_range(at, at + 1).is_some_and(|it| it.kind() == "&")
        };
        line.match_indices('&').any(is_operator)
    };
    line.contains("setsid ") || (line.replace("&&", "").replace(">&", "").contains('&') && puts_behind())
}

/// What a command line means for the idle gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// It runs `atwz checkpoint`.
    Checkpoint,
    /// It runs other `atwz` commands, and at most moves text into or out of them.
    Bookkeeping,
    Work,
}

pub fn purpose(line: &str) -> Purpose {
    if !line.contains("atwz") {
        return Purpose::Work;
    }
    let (mut ours, mut others) = (false, false);
    for words in commands(line) {
        match Invocation::of(line, &words) {
            Some(invocation) if invocation.name == ["checkpoint"] => return Purpose::Checkpoint,
            Some(_) => ours = true,
            None => {
                let program = &line[words[0].clone()];
                others |= !["cat", "cd", "echo", "head", "printf", "tail"].contains(&program);
            }
        }
    }
    if ours && !others { Purpose::Bookkeeping } else { Purpose::Work }
}

struct Invocation<'a> {
    /// The subcommand's words, such as `task add`.
    name: Vec<&'a str>,
    name_end: usize,
    names_agent: bool,
}

impl<'a> Invocation<'a> {
    fn of(line: &'a str, words: &[Range<usize>]) -> Option<Self> {
        let text = |word: &Range<usize>| line[word.clone()].trim_matches(['"', '\'']);
        // A prefix has options and numbers of its own, as in `timeout -k 5 30` and `env -u NAME`.
        let is_prelude = |index: usize| {
            let word = text(&words[index]);
            let is_operand = index > 0
                && (word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                    || ["-u", "-s"].contains(&text(&words[index - 1])));
            PREFIXES.contains(&word) || is_assignment(word) || is_operand
        };
        let program = (0..words.len()).find(|&index| !is_prelude(index))?;
        if words[..program]
            .windows(2)
            .any(|pair| text(&pair[0]) == "command" && text(&pair[1]).starts_with('-'))
        {
            return None;
        }
        if !matches!(text(&words[program]).rsplit('/').next(), Some("atwz" | "atwz.exe")) {
            return None;
        }
        let arguments = &words[program + 1..];
        let names_agent = words[..program].iter().any(|w| text(w).starts_with("ATWZ_AGENT="))
            || arguments
                .iter()
                .map(text)
                .take_while(|word| *word != "--")
                .any(|word| word == "--as" || word.starts_with("--as="));

        let (mut name, mut name_end) = (Vec::new(), None);
        let mut rest = arguments.iter();
        while let Some(word) = rest.next() {
            match text(word) {
                "--" | "help" => break,
                "-C" | "--as" => drop(rest.next()),
                flag if flag.starts_with('-') => {}
                part => {
                    name.push(part);
                    name_end = Some(word.end);
                    if !GROUPS.contains(&name.as_slice()) {
                        break;
                    }
                }
            }
        }
        Some(Self { name, name_end: name_end?, names_agent })
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
    })
}

/// The words of each simple command in `line`, without its redirections. None is empty.
///
/// Past a part that does not parse, text cannot be told from commands, so none is given.
pub fn commands(line: &str) -> Vec<Vec<Range<usize>>> {
    let tree = parse(line);
    let mut pending: Vec<_> = tree.iter().map(|tree| (tree.root_node(), None)).collect();
    let mut commands = Vec::new();
    while let Some((node, redirected)) =
        pending.pop().filter(|(node, _)| !node.is_error() && !node.is_missing())
    {
        if node.kind() == "command" {
            // The grammar gives the words after a redirection to that redirection.
            let redirections = redirected.into_iter().flat_map(|statement| fields(statement, "redirect"));
            let late =
                redirections.flat_map(|it| fields(it, "destination").skip(1).chain(fields(it, "argument")));
            let assignments =
                children(node).into_iter().filter(|child| child.kind() == "variable_assignment");
            let words = assignments.chain(fields(node, "name")).chain(fields(node, "argument")).chain(late);
            commands.push(words.map(|word| word.byte_range()).collect::<Vec<_>>());
        }
        let redirected = redirected.or((node.kind() == "redirected_statement").then_some(node));
        let last =
            node.child_by_field_name("body").or(children(node).pop().filter(|_| node.kind() != "command"));
        pending.extend(
            children(node).into_iter().rev().map(|child| (child, redirected.filter(|_| Some(child) == last))),
        );
    }
    commands.retain(|words| !words.is_empty());
    commands
}

fn parse(line: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    parser.parse(line, None)
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

fn fields<'t>(node: Node<'t>, field: &str) -> std::vec::IntoIter<Node<'t>> {
    node.children_by_field_name(field, &mut node.walk()).collect::<Vec<_>>().into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each `@` marks where the flag belongs.
    fn assert_signed(marked: &str) {
        let expected = marked.contains('@').then(|| marked.replace('@', " --as t/al"));
        assert_eq!(sign(&marked.replace('@', ""), "t/al"), expected, "{marked}");
    }

    #[test]
    fn the_flag_follows_the_whole_subcommand() {
        for line in [
            "atwz checkpoint@",
            "atwz task add@ 'x y'",
            "atwz team recipe save@ r",
            "atwz -C sub --json decide@ x --why y",
            "cd src && A=1 /opt/bin/atwz save@ 2>&1 | tail -1; atwz status@",
            "if true; then atwz note@ é; fi",
            "echo \"id: $(atwz send@ --to x </dev/null)\" `atwz inbox@`",
            "(atwz save@)\ntime atwz \\\n  status@ &",
            "atwz checkpoint@<<'EOF'\natwz save\nit's\nEOF\natwz status@",
            "atwz note@ \"$(cat <<-EOF\n\t) atwz x '\n\tEOF\n)\" && atwz save@",
            "atwz note@ -- --as",
            "timeout -k 5 30 nice -n 5 env -u X atwz save@",
            "echo $((1<<4))\natwz save@",
            "case x in x) atwz save@;; esac; f() { atwz status@; }",
            "cat <<EOF | atwz note@\n$(atwz status@)\nEOF",
            "echo $'it\\'s'; >log atwz save@",
        ] {
            assert_signed(line);
        }
    }

    #[test]
    fn text_and_signed_commands_are_left_alone() {
        for line in [
            "echo atwz save",
            "git log atwz",
            "git commit -m 'x; atwz save' -m \"y && atwz save\"",
            "ls # ; atwz save",
            "cat <<EOF\natwz save\nEOF",
            "atwz save --as bob",
            "atwz --as=bob save",
            "cd a && atwz save 2>/dev/null --as bob",
            "atwz checkpoint <<'EOF' --as bob\nx\nEOF",
            "ATWZ_AGENT=bob atwz save",
            "atwz --version",
            "atwz help save",
            "not-atwz save",
            "command -v atwz save",
        ] {
            assert_signed(line);
        }
    }

    #[test]
    fn only_atwz_commands_count_as_bookkeeping() {
        assert_eq!(purpose("cat n.md | atwz checkpoint --as x"), Purpose::Checkpoint);
        assert_eq!(purpose("cd a && atwz inbox | head"), Purpose::Bookkeeping);
        assert_eq!(purpose("bin/atwz.exe inbox"), Purpose::Bookkeeping);
        assert_eq!(purpose("make && atwz note x"), Purpose::Work);
        assert_eq!(purpose("echo atwz checkpoint"), Purpose::Work);
    }

    #[test]
    fn only_an_ampersand_that_is_an_operator_leaves_a_process_behind() {
        assert!(lingers("nohup ./watch >log 2>&1 & sleep 1"));
        assert!(!lingers("make &>log && curl 'x?a&b' 2>&1"));
    }

    #[test]
    fn any_text_only_ever_gains_the_flag() {
        let pieces = [
            "atwz ", "save", " ", "\n", "'", "\"", "`", "$(", "(", ")", "<<", "E", "\\", "é", ";", "2>", "&",
            "#", "$'",
        ];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2_000 {
            let line: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Some(signed) = sign(&line, "al") {
                assert_eq!(signed.replace(" --as al", ""), line);
            }
        }
        assert_eq!(sign(&"$(".repeat(10_000), "al"), None);
    }
}
