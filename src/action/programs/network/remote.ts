import { baseName } from "../../text/path-text.ts";
import { concat, isKnown, isMany, knownPrefix, knownSuffix, mayBe, type Text, unknown } from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { type Models, named, parse, program, stating, unclearArgument } from "../engine/program.ts";
import type { Invocation, ProgramModel } from "../invocation.ts";
import { connectsTo, parseRemote, parseUrl } from "./address.ts";

const SSH_FLAGS =
  "4 6 A a C f G g K k M N n q s T t v X x Y y B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= R= S= W= w=";
const SCP_FLAGS = "3 4 6 A B C O p q R r T v b= c= D= F= i= J= l= o= P= S=";
const RSYNC_FLAGS = `a|archive r|recursive l|links p|perms t|times g|group o|owner D v|verbose q|quiet z|compress P progress
  partial h|human-readable n|dry-run u|update c|checksum i|itemize-changes stats info= m|prune-empty-dirs size-only
  x|one-file-system W|whole-file S|sparse ignore-existing existing no-perms no-owner no-group chmod= bwlimit= timeout=
  delete delete-before delete-after delete-during delete-excluded remove-source-files exclude=:filter include=:filter
  exclude-from=:read include-from=:read e|rsh=`;
const DELETING = ["delete", "delete-before", "delete-after", "delete-during", "delete-excluded"];

function onlyNetworkIsKnown(call: Invocation): void {
  call.opaque("opaque-code", `${call.name} uses the network, and what else it does cannot be checked`);
}

/** A client whose first operand is the host. */
function client(flags: string, isAuthenticated = false): ProgramModel {
  return (call) => {
    const args = parse({ flags, isPartial: true, stopsAtOperand: true }, call.args);
    const [first] = args.operands;
    const host = args.isClear && first !== undefined ? (parseRemote(first) ?? parseUrl(first)).host : undefined;
    const isOnlyAsking = call.args.every((word) => isKnown(word) && /^-(?:V|h|-help|-version)$/.test(word));
    if (!isOnlyAsking) call.connect(host ?? unknown(`the host of ${call.name}`), { isAuthenticated });
    onlyNetworkIsKnown(call);
  };
}

const lookUp: ProgramModel = (call) => {
  call.connect(unknown("a name server"));
  onlyNetworkIsKnown(call);
};

function connectToRemotes(call: Invocation, operands: readonly Text[]): boolean {
  const remotes = operands.filter((operand) => parseRemote(operand) !== undefined);
  for (const remote of remotes) stating(call, knownPrefix(remote).includes(":"), () => connectsTo(call, remote));
  return remotes.length > 0;
}

const scp: ProgramModel = (call) => {
  connectToRemotes(call, parse({ flags: SCP_FLAGS, isPartial: true }, call.args).operands);
  onlyNetworkIsKnown(call);
};

function copyLocally(call: Invocation, args: Arguments, source: Text, destination: Text): void {
  const tree = args.has("a", "r");
  stating(call, !args.has("exclude", "exclude-from"), () => call.read(source, { tree }));
  if (args.has("n")) return;
  const name = knownSuffix(source).endsWith("/") ? "." : baseName(source);
  const inside = concat(destination, "/", name === ".." ? "." : name);
  call.write(inside, { tree, follow: "none" });
  call.carriesLinks(source, inside);
  if (args.has(...DELETING)) call.remove(inside, { tree: true });
  if (args.has("remove-source-files")) call.remove(source, { tree });
  call.possibly(() => {
    call.create(destination);
    if (mayBe(name, ".") || mayBe(name, "..")) call.write(destination, { tree });
  });
  call.carriesLinks(source, destination);
}

function rsync(call: Invocation, args: Arguments): void {
  if (connectToRemotes(call, args.operands)) {
    onlyNetworkIsKnown(call);
    return;
  }
  const destination = args.operands.at(-1);
  if (destination === undefined) return;
  if (isMany(destination)) unclearArgument(call, destination, "may be a source or the destination");
  for (const source of args.operands.slice(0, -1)) {
    // Rsync expands wildcards in a source itself.
    if (/[*?[]/.test(knownPrefix(source))) unclearArgument(call, source, "is a pattern that rsync expands");
    copyLocally(call, args, source, destination);
  }
}

/** Programs that reach other machines. Apart from a local rsync, only their use of the network is modelled. */
export const REMOTE_CLIENTS: Models = {
  ssh: client(SSH_FLAGS, true),
  ...named("sftp ssh-copy-id", client(SCP_FLAGS, true)),
  scp,
  rsync: program({ flags: RSYNC_FLAGS, isPartial: true }, rsync),
  ...named("nc ncat netcat", client("4 6 n u v z N w= q= i= p= s=")),
  ...named("ping ping6", client("4 6 n q v c= i= w= W= s= t=")),
  ...named("telnet ftp traceroute tracepath mtr ssh-keyscan", client("4 6 n")),
  ...named("dig nslookup host whois", lookUp),
};
