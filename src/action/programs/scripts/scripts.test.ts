import { describe } from "vitest";
import { testVerdicts } from "../../../testing/verdict-table.ts";

describe("sed", () =>
  testVerdicts({
    accept: String.raw`
      sed -n -e 1p -e '$p' /etc/hosts
      sed -i.bak -E 's|/etc|/opt|g' conf/*.ini
      sed -i -e '3a\' -e 'w /etc/is-text' notes
      sed 's/a/b/w /dev/stdout' a
      for n in 1 2; do sed -i "$((n * 2))d" a; done
      sed -i "s/^date=.*/date=$(date +%F)/" a
      ln -s /etc/hosts h && sed -i 1d h`,
    reject: `
      sed 1d /etc/hosts -i
      sed --in-pl -e 1d /etc/hosts
      sed -n -e p -e 'w ../copy' a
      sed -ni p a ../b
      sed '1e touch ../x' a`,
    quarantine: `
      sed "s/a/$NEW/" a
      sed 1e a
      sed s/a/b/ *
      sed -i'../*' 1d a
      ln -s /etc/hosts h && sed -i --follow-symlinks 1d h`,
  }));

describe("awk", () =>
  testVerdicts({
    accept: `
      awk -F: -v least="$LEAST" '$3 > least { print $1 }' /etc/passwd
      awk '{ print > "/dev/stderr"; print $2 >> "seen.txt" }' n=1 *.log
      awk '{ print | "sort -u" }' a
      awk -v out=ids.txt '{ print $1 > out }' a`,
    reject: `
      awk 'END { printf "%d", NR >> "../count" }' a
      awk 'BEGIN { system("touch /etc/x") }'
      awk -v out=ids.txt '{ print > out }' a out=../ids b
      gawk -i inplace 1 /etc/hosts
      awk '{ print | "cat > ../copy" }' a`,
    quarantine: `
      awk '{ print > $1 }' a
      awk "{ print $FIELD }" a
      gawk -i inplace 1 a
      awk -v out=ids.txt '{ out = $1; print > out }' a
      awk -v out=ids.txt '{ print > out }' *
      gawk -o../pretty 1
      awk 1 /inet/tcp/0/example.com/80`,
  }));
