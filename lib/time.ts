const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }

/** For a duration that the API server has checked, such as `1h30m`. Zero means no limit, and gives Infinity. */
export function limitMs(duration: string): number {
  const parts = [...duration.toLowerCase().matchAll(/([\d.]+)\s*([smhd])/g)]
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0) || Infinity
}

/** As Kubernetes writes a time. */
export const timestamp = (at = Date.now()): string => new Date(at).toISOString().replace(/\.\d+/, '')
