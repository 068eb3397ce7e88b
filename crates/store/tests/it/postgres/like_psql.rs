//! The same URL, given to psql and to gate.

use std::fs;

use gate_store::PostgresLog;

use super::Cluster;

const CLEAR: &str = "f";
const ENCRYPTED: &str = "t";
const REFUSED: &str = "refused";

/// What psql and gate each got from `postgres://LOGIN@localhost:PORT/postgres?QUERY`. In the query,
/// `./` is the cluster's folder.
async fn outcomes(cluster: &Cluster, login: &str, query: &str) -> [String; 2] {
    let name = fastrand::u64(..);
    let query = query.replace("./", cluster.path("").to_str().unwrap());
    let url = format!(
        "postgres://{login}@localhost:{}/postgres?hostaddr=127.0.0.1&{query}",
        cluster.port
    );
    let ssl = "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE";
    let psql = cluster.psql(&url, &format!("{ssl} pid = pg_backend_pid()"));

    let url = format!("{url}&application_name={name}").parse().unwrap();
    let gate = match PostgresLog::open(&url).await {
        Ok(_still_open) => cluster.sql("postgres", &format!("{ssl} application_name = '{name}'")),
        Err(_) => REFUSED.to_owned(),
    };
    [psql.unwrap_or(REFUSED.to_owned()), gate]
}

/// Makes `NAME.crt`. With no extension it has version 1, unless OpenSSL is 3.2 or later.
fn issue(cluster: &Cluster, name: &str, subject: &str, issuer: &str, extensions: &str) {
    let key = format!("-newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout {name}.key");
    let request = format!("req -new -nodes {key} -subj /CN={subject} -out request");
    cluster.run("openssl", &request);

    let mut sign = format!("x509 -req -in request -out {name}.crt");
    if issuer == name {
        sign += &format!(" -signkey {name}.key");
    } else {
        sign += &format!(" -CA {issuer}.crt -CAkey {issuer}.key -set_serial 7");
    }
    if name.starts_with("expired") {
        sign += " -days -1";
    }
    if !extensions.is_empty() {
        fs::write(cluster.path("extensions"), extensions).unwrap();
        sign += " -extfile extensions";
    }
    cluster.run("openssl", &sign);
}

/// Serves the first of these certificates, and sends the others with it.
fn serve(cluster: &Cluster, chain: &[&str], newest_tls: &str) {
    let read = |name| fs::read_to_string(cluster.path(&format!("{name}.crt"))).unwrap();
    let served = format!("{}.pem", chain[0]);
    fs::write(
        cluster.path(&served),
        String::from_iter(chain.iter().map(read)),
    )
    .unwrap();
    cluster.configure(&format!(
        "ssl = on\nssl_cert_file = '../{served}'\nssl_key_file = '../{}.key'\n\
         ssl_ca_file = '../root.crt'\nssl_max_protocol_version = '{newest_tls}'\n",
        chain[0]
    ));
}

const AUTHORITY: &str = "basicConstraints=critical,CA:TRUE";

fn cluster_with_root() -> Option<Cluster> {
    if !gate_testing::outside::has("openssl", &["version"]) {
        return None;
    }
    let cluster = Cluster::start()?;
    issue(&cluster, "root", "root", "root", AUTHORITY);
    Some(cluster)
}

#[tokio::test]
async fn any_certificate_encrypts_and_the_same_ones_verify() {
    let Some(cluster) = cluster_with_root() else {
        return;
    };
    let fenced = format!("{AUTHORITY}\nnameConstraints=permitted;DNS:db.example");
    for (name, subject, issuer, extensions) in [
        ("middle", "middle", "root", AUTHORITY),
        ("fenced", "fenced", "root", &fenced),
        ("namesake", "root", "namesake", AUTHORITY),
        ("own", "localhost", "own", ""),
        ("old", "localhost", "root", ""),
        ("deep", "localhost", "middle", ""),
        ("proud", "localhost", "root", AUTHORITY),
        ("misnamed", "db.example", "root", ""),
        (
            "renamed",
            "localhost",
            "root",
            "subjectAltName=DNS:db.example",
        ),
        ("expired", "localhost", "root", ""),
        ("expired-root", "past", "expired-root", AUTHORITY),
        ("late", "db", "expired-root", "subjectAltName=DNS:localhost"),
        ("unrelated", "localhost", "namesake", ""),
        ("unentitled", "localhost", "misnamed", ""),
        ("outside", "localhost", "fenced", ""),
    ] {
        issue(&cluster, name, subject, issuer, extensions);
    }

    for (chain, root, by_issuer, by_name) in [
        (&["own"][..], "own", ENCRYPTED, ENCRYPTED),
        (&["own"], "root", REFUSED, REFUSED),
        (&["old"], "root", ENCRYPTED, ENCRYPTED),
        (&["deep", "middle"], "root", ENCRYPTED, ENCRYPTED),
        (&["proud"], "root", ENCRYPTED, ENCRYPTED),
        (&["misnamed"], "root", ENCRYPTED, REFUSED),
        (&["renamed"], "root", ENCRYPTED, REFUSED),
        (&["expired"], "root", REFUSED, REFUSED),
        (&["late"], "expired-root", REFUSED, REFUSED),
        (&["unrelated", "namesake"], "root", REFUSED, REFUSED),
        (&["unentitled", "misnamed"], "root", REFUSED, REFUSED),
    ] {
        serve(&cluster, chain, "TLSv1.3");
        for (query, expected) in [
            ("sslmode=prefer".to_owned(), ENCRYPTED),
            (
                format!("sslmode=verify-ca&sslrootcert=./{root}.crt"),
                by_issuer,
            ),
            (
                format!("sslmode=verify-full&sslrootcert=./{root}.crt"),
                by_name,
            ),
        ] {
            let found = outcomes(&cluster, "postgres", &query).await;
            assert_eq!(found, [expected; 2], "{chain:?} {query}");
        }
    }

    // gate does not apply name constraints to a common name, so it refuses the chain.
    serve(&cluster, &["outside", "fenced"], "TLSv1.3");
    let query = "sslmode=verify-full&sslrootcert=./root.crt";
    let [_, gate] = outcomes(&cluster, "postgres", query).await;
    assert_eq!(gate, REFUSED);
    // After a failed handshake psql goes on in clear, and gate does not.
    let found = outcomes(&cluster, "postgres", "sslrootcert=./own.crt").await;
    assert_eq!(found, [CLEAR, REFUSED]);
}

#[tokio::test]
async fn providers_parameters_and_logins_have_the_same_effect() {
    let Some(cluster) = cluster_with_root() else {
        return;
    };
    issue(&cluster, "old", "localhost", "root", "");
    issue(&cluster, "ada", "ada", "root", "");
    cluster.sql(
        "postgres",
        "SET password_encryption = 'scram-sha-256'; CREATE ROLE bob LOGIN SUPERUSER PASSWORD 'a:b'; \
         CREATE ROLE ada LOGIN SUPERUSER; CREATE ROLE eve LOGIN SUPERUSER",
    );
    let rules = "host all postgres all trust\nhost all bob all scram-sha-256\n\
                 hostssl all ada all cert\nhostnossl all eve all trust\n";
    fs::write(cluster.path("data/pg_hba.conf"), rules).unwrap();
    cluster.run("cp", "ada.key passwords");
    fs::write(
        cluster.path("passwords"),
        "localhost:*:postgres:bob:a\\:b\n",
    )
    .unwrap();
    serve(&cluster, &["old"], "TLSv1.2");

    let tuned = "keepalives=1&keepalives_idle=30&keepalives_count=3&gssencmode=disable&\
                 client_encoding=utf8&options=-c%20work_mem%3D8MB&target_session_attrs=primary";
    for (login, query, expected) in [
        ("postgres", tuned, ENCRYPTED),
        ("postgres", "ssl=true", ENCRYPTED),
        ("postgres", "sslmode=allow", CLEAR),
        (
            "postgres",
            "ssl_min_protocol_version=TLSv1.3&ssl=true",
            REFUSED,
        ),
        ("postgres", "channel_binding=require", REFUSED),
        (
            "bob:a%3Ab",
            "sslmode=require&channel_binding=require",
            ENCRYPTED,
        ),
        ("bob", "passfile=./passwords", ENCRYPTED),
        ("bob:wrong", "passfile=./passwords", REFUSED),
        ("ada", "sslcert=./ada.crt&sslkey=./ada.key", ENCRYPTED),
        ("ada", "", REFUSED),
        ("eve", "", CLEAR),
        ("eve", "ssl=true", REFUSED),
    ] {
        let found = outcomes(&cluster, login, query).await;
        assert_eq!(found, [expected; 2], "{login} {query}");
    }
}
