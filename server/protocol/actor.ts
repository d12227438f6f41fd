/** The person or API key behind a request. */
export interface Actor {
  id: string;
  name: string;
  email?: string;
}
