// The joiner in bundle.py turns an import of one of these files into its text.
declare module "*.css" {
  const text: string;
  export default text;
}
declare module "*.html" {
  const text: string;
  export default text;
}
