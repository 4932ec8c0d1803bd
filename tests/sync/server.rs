//! git's own servers on a loopback port, behind a wire that can be cut.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

/// `user:sesame`, as Basic authentication spells it.
const LOGIN: &str = "Basic dXNlcjpzZXNhbWU=";

#[derive(Clone, Copy)]
pub enum Protocol {
    Daemon,
    Http,
}

/// Serves the repositories in one folder until the test process ends.
pub struct Server {
    pub url: String,
    /// How many more bytes the wire carries, in either direction.
    allowance: Arc<Mutex<usize>>,
}

impl Server {
    pub fn start(protocol: Protocol, root: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if matches!(protocol, Protocol::Http) { "http" } else { "git" };
        let server = Self {
            url: format!("{scheme}://{}", listener.local_addr().unwrap()),
            allowance: Arc::new(Mutex::new(usize::MAX)),
        };
        let (root, allowance) = (root.to_owned(), server.allowance.clone());
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let wire = Wire { socket: Arc::new(socket), allowance: allowance.clone() };
                let root = root.clone();
                thread::spawn(move || {
                    // A cut wire is an error on this side too.
                    let _ = match protocol {
                        Protocol::Daemon => daemon(wire.clone(), root),
                        Protocol::Http => http(wire.clone(), root),
                    };
                    let _ = wire.socket.shutdown(Shutdown::Both);
                });
            }
        });
        server
    }

    pub fn cut_after(&self, bytes: usize) {
        *self.allowance.lock().unwrap() = bytes;
    }
}

#[derive(Clone)]
struct Wire {
    socket: Arc<TcpStream>,
    allowance: Arc<Mutex<usize>>,
}

impl Wire {
    fn spend(&self, wanted: usize) -> io::Result<usize> {
        let mut allowance = self.allowance.lock().unwrap();
        if *allowance == 0 {
            self.socket.shutdown(Shutdown::Both)?;
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        let granted = wanted.min(*allowance);
        *allowance -= granted;
        Ok(granted)
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let arrived = (&*self.socket).read(buffer)?;
        if self.spend(arrived)? < arrived { self.spend(0) } else { Ok(arrived) }
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let granted = self.spend(bytes.len())?;
        (&*self.socket).write_all(&bytes[..granted]).map(|()| granted)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn git(root: &Path) -> Command {
    let mut git = Command::new("git");
    git.env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", root)
        .env("GIT_CONFIG_NOSYSTEM", "1");
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    git
}

fn daemon(mut wire: Wire, root: PathBuf) -> io::Result<()> {
    let base = format!("--base-path={}", root.display());
    let options = ["--inetd", "--export-all", "--enable=receive-pack", "--log-destination=none", &base];
    let mut child = git(&root).arg("daemon").args(options).spawn()?;
    let (mut stdin, mut incoming) = (child.stdin.take().unwrap(), wire.clone());
    thread::spawn(move || io::copy(&mut incoming, &mut stdin));
    let sent = io::copy(&mut child.stdout.take().unwrap(), &mut wire);
    child.wait().and(sent).map(drop)
}

/// Answers one request through `git http-backend`, for those who log in.
fn http(mut wire: Wire, root: PathBuf) -> io::Result<()> {
    let mut request = BufReader::new(wire.clone());
    let head: Vec<String> = request
        .by_ref()
        .lines()
        .take_while(|line| !matches!(line.as_deref(), Ok("")))
        .collect::<Result<_, _>>()?;
    let header = |name: &str| {
        let mut headers = head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
    };
    let mut body = vec![0; header("Content-Length").parse().unwrap_or(0)];
    request.read_exact(&mut body)?;
    if header("Authorization") != LOGIN {
        let challenge = "WWW-Authenticate: Basic realm=\"test\"\r\nContent-Length: 0\r\nConnection: close";
        return write!(wire, "HTTP/1.1 401 Unauthorized\r\n{challenge}\r\n\r\n");
    }

    let words: Vec<&str> = head[0].split(' ').collect();
    let (path, query) = words[1].split_once('?').unwrap_or((words[1], ""));
    let mut backend = git(&root);
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", &root).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "user"),
        ("REQUEST_METHOD", words[0]),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", header("Content-Type")),
        ("HTTP_CONTENT_ENCODING", header("Content-Encoding")),
        ("GIT_PROTOCOL", header("Git-Protocol")),
    ]);
    let answer = crate::sandbox::feed(&mut backend, body).stdout;
    let (headers, content) =
        answer.split_at(answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
    write!(wire, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n", content.len())?;
    wire.write_all(&[headers, content].concat())
}
