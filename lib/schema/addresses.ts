// IP addresses as Kubernetes reads them, which is with leading zeros allowed.

export function isIpv4(text: string): boolean {
  return /^\d+\.\d+\.\d+\.\d+$/.test(text) && text.split(".").every((part) => Number(part) < 256);
}

export function isIpv6(text: string): boolean {
  return /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`);
}

export function isIp(text: string): boolean {
  return isIpv4(text) || isIpv6(text);
}

export function isCidr(text: string): boolean {
  const [, address, bits] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  return address !== undefined && isIp(address) && Number(bits) <= (isIpv4(address) ? 32 : 128);
}

/** Whether one valid range is a part of another, and smaller. Of ranges in IPv6, only the sizes are compared. */
export function mayBeWithin(inner: string, outer: string): boolean {
  const [innerAddress, innerBits] = inner.split("/");
  const [outerAddress, outerBits] = outer.split("/");
  if (isIpv4(innerAddress) !== isIpv4(outerAddress) || Number(innerBits) <= Number(outerBits)) return false;
  const networkOf = (address: string): number => {
    const number = address.split(".").reduce((sum, part) => sum * 256 + Number(part), 0);
    return Math.floor(number / 2 ** (32 - Number(outerBits)));
  };
  return !isIpv4(innerAddress) || networkOf(innerAddress) === networkOf(outerAddress);
}
