export function Logo() {
  return (
    <span className="inline-flex items-center gap-2 font-semibold text-lg tracking-tight">
      <img src="/icon.svg" alt="" className="size-6" />
      Deputree
    </span>
  );
}
