//! A PostgreSQL of the test's own.

use std::{
    env, fs,
    net::{TcpListener, TcpStream},
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use gate_store::PostgresLog;
use tempfile::TempDir;

/// Stops the server as a crash would, once its input closes: that happens even if the test is
/// killed.
const KEEPER: &str = r#""$0" "$@" 2>>server.log & read -r _; kill -QUIT $!; wait"#;
const POOLER_KEEPER: &str = r#""$0" "$@" 2>>pooler.log & read -r _; kill -KILL $!; wait"#;

pub struct Cluster {
    programs: PathBuf,
    folder: TempDir,
    /// PostgreSQL refuses to run as root.
    owner: Option<(u32, u32)>,
    keeper: Option<Child>,
    pub port: u16,
}

impl Cluster {
    pub fn start() -> Option<Self> {
        let Some(programs) = programs() else {
            gate_testing::outside::skip("PostgreSQL");
            return None;
        };
        let id = |arguments: &[&str]| {
            printed(Command::new("id").args(arguments))?
                .parse::<u32>()
                .ok()
        };
        let account = |name| id(&["-u", name]).zip(id(&["-g", name]));
        let owner = (id(&["-u"]) == Some(0))
            .then(|| account("postgres").or_else(|| account("nobody")).unwrap());
        let folder = tempfile::tempdir().unwrap();
        chown(folder.path(), owner.map(|(user, _)| user), None).unwrap();
        let mut cluster = Self {
            programs,
            folder,
            owner,
            keeper: None,
            port: 0,
        };
        cluster.run(
            cluster.programs.join("initdb"),
            "-D data -U postgres -A trust -E UTF8 --locale C --no-sync",
        );
        // Another process may take a port between its choice and its use.
        let is_up = (0..5).any(|_| {
            cluster.port = free_port();
            cluster.launch()
        });
        assert!(
            is_up,
            "{:?}",
            fs::read_to_string(cluster.path("server.log"))
        );
        Some(cluster)
    }

    /// Crashes it, and starts it again.
    pub fn restart(&mut self) {
        assert!(
            self.launch(),
            "{:?}",
            fs::read_to_string(self.path("server.log"))
        );
    }

    pub fn stop(&mut self) {
        self.keeper.take().map(|mut keeper| keeper.wait());
    }

    fn launch(&mut self) -> bool {
        self.stop();
        let mut keeper = self.command("sh");
        keeper
            .args(["-c", KEEPER])
            .arg(self.programs.join("postgres"));
        keeper.args([
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-k",
            "",
            "-p",
            &self.port.to_string(),
        ]);
        // The worst defaults for a log, and slow to write what nobody waits for.
        keeper.args([
            "--synchronous_commit=off",
            "--wal_writer_delay=10s",
            "--fsync=off",
        ]);
        keeper.arg("--default_transaction_isolation=serializable");
        self.keeper = Some(keeper.stdin(Stdio::piped()).spawn().unwrap());
        eventually(|| {
            fs::read_to_string(self.path("data/postmaster.pid"))
                .is_ok_and(|state| state.contains("\nready"))
        })
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        self.owner.map(|(user, group)| command.uid(user).gid(group));
        command.current_dir(self.folder.path());
        command
    }

    /// Runs a program in the cluster's folder, as its owner.
    pub fn run(&self, program: impl AsRef<Path>, arguments: &str) {
        let output = self
            .command(program)
            .args(arguments.split(' '))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn url(&self, database: &str) -> String {
        format!("postgres://postgres@127.0.0.1:{}/{database}", self.port)
    }

    pub async fn open(&self, database: &str) -> PostgresLog {
        PostgresLog::open(&self.url(database).parse().unwrap())
            .await
            .unwrap()
    }

    pub async fn create(&self, database: &str) -> PostgresLog {
        self.sql("postgres", &format!("CREATE DATABASE {database}"));
        self.open(database).await
    }

    pub fn sql(&self, database: &str, sql: &str) -> String {
        self.psql(&self.url(database), sql).expect(sql)
    }

    /// What psql prints, if it succeeds.
    pub fn psql(&self, url: &str, sql: &str) -> Option<String> {
        let mut psql = self.command(self.programs.join("psql"));
        psql.env_clear().env("HOME", self.folder.path());
        printed(psql.args(["-XAtwc", sql, url]))
    }

    /// Replaces its settings, and waits until new connections have them.
    pub fn configure(&self, settings: &str) {
        let loaded = || self.sql("postgres", "SELECT pg_conf_load_time()");
        fs::write(self.path("data/postgresql.auto.conf"), settings).unwrap();
        let before = self.sql(
            "postgres",
            "SELECT pg_conf_load_time() WHERE pg_reload_conf()",
        );
        assert!(eventually(|| loaded() != before));
    }

    /// Starts PgBouncer before it, in transaction mode, with this many sessions for each database.
    pub fn pooler(&self, sessions: usize) -> Option<Pooler> {
        // Debian's folder is not on every user's path.
        let is_there = |program: &&str| printed(Command::new(program).arg("--version")).is_some();
        let Some(program) = ["pgbouncer", "/usr/sbin/pgbouncer"]
            .into_iter()
            .find(is_there)
        else {
            gate_testing::outside::skip("PgBouncer");
            return None;
        };

        let port = free_port();
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={} user=postgres\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = any\npool_mode = transaction\ndefault_pool_size = {sessions}\n\
             server_round_robin = 1\nserver_login_retry = 0\n",
            self.port
        );
        fs::write(self.path("pgbouncer.ini"), settings).unwrap();
        let mut keeper = self.command("sh");
        keeper.args(["-c", POOLER_KEEPER, program, "pgbouncer.ini"]);
        let keeper = keeper.stdin(Stdio::piped()).spawn().unwrap();
        let pooler = Pooler { keeper, port };
        assert!(
            eventually(|| TcpStream::connect(("127.0.0.1", port)).is_ok()),
            "{:?}",
            fs::read_to_string(self.path("pooler.log"))
        );
        Some(pooler)
    }
}

pub struct Pooler {
    keeper: Child,
    port: u16,
}

impl Pooler {
    pub fn url(&self, database: &str) -> String {
        format!("postgres://postgres@127.0.0.1:{}/{database}", self.port)
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        self.keeper.wait().ok();
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.stop();
    }
}

fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

fn eventually(holds: impl Fn() -> bool) -> bool {
    (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        holds()
    })
}

fn programs() -> Option<PathBuf> {
    let on_path = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let configured = printed(Command::new("pg_config").arg("--bindir")).map(PathBuf::from);
    let debian = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten()
        .map(|one| one.path().join("bin"));
    let is_whole = |folder: &PathBuf| {
        ["initdb", "postgres", "psql"]
            .iter()
            .all(|name| folder.join(name).exists())
    };
    on_path
        .into_iter()
        .chain(configured)
        .chain(debian)
        .find(is_whole)
}

fn printed(command: &mut Command) -> Option<String> {
    let output = command
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}
