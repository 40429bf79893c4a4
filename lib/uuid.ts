/** A UUID in any spelling that Python takes, as the 32 digits that ArchiveBox prints. */
export const compactUuid = (text: string): string | undefined =>
  /^[0-9a-f]{32}$/.exec(text.toLowerCase().replace(/urn:|uuid:|[-{}\s]/g, ''))?.[0]
