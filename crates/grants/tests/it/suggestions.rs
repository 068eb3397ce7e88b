//! A suggestion is no wider than what the person saw. No command here is ever run.

use super::*;

#[tokio::test]
async fn a_suggestion_opens_commands_like_the_one_that_was_seen() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "git branch --show-current",
            "git branch -a",
            &["git branch -D a", "git branch a"],
        ),
        (
            "gh repo view",
            "gh repo view a/b --json name",
            &["gh repo delete a/b", "gh repo"],
        ),
        (
            "gh api repos/a/b",
            "gh api user --jq .login",
            &["gh api -X DELETE repos/a/b", "gh api a -f b=c"],
        ),
        (
            "git push",
            "git push -u origin topic",
            &[
                "git push --force",
                "git push origin :a",
                "git push origin +a",
            ],
        ),
        (
            "git checkout -b a",
            "git checkout -b b main",
            &["git checkout .", "git checkout -B main"],
        ),
        (
            "git stash list",
            "git stash list -3",
            &["git stash drop", "git stash"],
        ),
        (
            "git reset HEAD a",
            "git reset --soft HEAD~1",
            &["git reset --hard"],
        ),
        (
            "git commit -m a",
            "git -C sub commit -am \"$(date)\"",
            &["git commit --no-verify -m a"],
        ),
        (
            "npm run lint",
            "npm run lint -- --fix",
            &["npm run deploy", "npm publish"],
        ),
        (
            "go test ./...",
            "go test -count=1 -run /A ./a",
            &["go test -exec sh", "go run ."],
        ),
        (
            "python3 -m pytest a",
            "python3 -m pytest -x b",
            &["python3 -m pip install a", "python3 a.py"],
        ),
        (
            "python manage.py test",
            "python manage.py test shop.tests",
            &["python manage.py flush", "python a.py"],
        ),
        (
            "python3 -c 'print(1)'",
            "python3 -c 'print(1)'",
            &["python3 -c 'print(2)'", "python3"],
        ),
        (
            "uv run pytest",
            "uv run pytest -q",
            &["uv run python", "uv run rm a"],
        ),
        ("make", "make", &["make deploy", "make -f a"]),
        (
            "tool db show a.csv",
            "tool db show b.csv",
            &["tool db drop", "tool db show --fix", "tool db show $x"],
        ),
        (
            "tool -c 'select 1'",
            "tool -c 'select 1'",
            &["tool -c 'drop a.b'"],
        ),
        (
            "sed -i s/a/b/ src/a.rs",
            "sed -i 3d src/b.rs",
            &["sed -i d README.md", "sed -i '1e id' src/a.rs"],
        ),
        (
            "rm build/a.o",
            "rm -f build/*.o",
            &["rm src/a.rs", "rm -r build"],
        ),
        ("rm -rf build", "rm -rf build", &["rm -rf build src"]),
        (
            "PYTHONPATH=. pytest",
            "PYTHONPATH=. pytest -x",
            &["PYTHONPATH=a pytest"],
        ),
        ("cat ../lib/a", "cat ../lib/b", &["cat ../a", "rm ../lib/a"]),
        ("cat ../notes", "cat ../notes", &["cat ../lib/a"]),
        (
            "cat ~/.ssh/config",
            "cat ~/.ssh/config",
            &["cat ~/.ssh/id_rsa"],
        ),
        (
            "find ~ -name a",
            "find ~ -name b",
            &["find ~/.ssh -type f -exec cat {} +"],
        ),
        ("git push --dry-run", "git push --dry-run", &["git push"]),
        (
            "./deploy.sh staging.yml",
            "./deploy.sh staging.yml",
            &["./deploy.sh prod.yml"],
        ),
        ("npx rimraf dist/", "npx rimraf dist/", &["npx rimraf ."]),
        (
            "./gradlew test --tests A",
            "./gradlew test --tests B",
            &["./gradlew test lib.publish"],
        ),
        (
            "timeout 5 pnpm test:unit a",
            "timeout 60 pnpm test:unit b -t c",
            &["timeout 5 pnpm publish"],
        ),
        (
            "npx eslint src",
            "npx eslint --fix lib",
            &["npx eslint -o .git/config src", "npx eslint \"$dir\""],
        ),
        (
            "date > out.json",
            "date >> out.json",
            &["date > package.json"],
        ),
        (
            "date > /usr/local/bin/a",
            "date > /usr/local/bin/a",
            &["date > /usr/local/bin/git"],
        ),
        (
            "cat /etc/ssl/a.cnf",
            "cat /etc/ssl/a.cnf",
            &["cat /etc/ssl/private/a.pem"],
        ),
        ("ls ../lib", "ls ../lib/a", &["cat ../lib/a"]),
    ];
    for (seen, like, unlike) in cases {
        let (_folder, _, world) = project(&["../lib/"]);
        world.rule(Effect::Allow, "shell", "date").await;
        world.accept(&shell(seen), GrantScope::Project).await;
        assert_eq!(world.others(&[seen, seen, like], Verdict::Pass).await, NONE);
        assert_eq!(
            world.others(unlike, Verdict::Pending).await,
            NONE,
            "after {seen}"
        );
    }
}

#[tokio::test]
async fn nothing_is_suggested_where_the_words_do_not_say_what_runs() {
    let (_folder, _, world) = project(&[]);
    world.starter().await;
    for line in [
        "bash",
        "python3 $x",
        "git $verb",
        "python3 - <<E\nE",
        "cat a | sh -s",
        "cat a | ssh host",
        "uv run python",
        "npm --prefix $d test",
        "cat a | xargs rm",
        "rm -rf ~",
        "cd ~ && make",
    ] {
        let report = world.report(&shell(line)).await;
        let id = report.outcome.summary["requestId"].as_str().unwrap();
        let open = desk::open_requests(&world.engine.reader()).await.unwrap();
        assert!(
            !open
                .iter()
                .find(|open| open.id == id)
                .unwrap()
                .request
                .grantable,
            "{line}"
        );
    }
}
