import { execa } from 'execa'

/** A key and then its certificate, in one PEM text. It is good for this name, and for loopback. */
export async function selfSigned(name) {
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=DNS:${name},IP:127.0.0.1`]
  return (await execa`openssl req -x509 -newkey rsa:2048 -nodes ${subject} -days 1 -keyout - -out -`).stdout
}
